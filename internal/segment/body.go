package segment

import (
	"cmp"
	"fmt"
	"slices"

	"cairn/internal/event"
)

// A body is stored once. Each event's row has that event's bytes, and the delivery's first row
// has the rest.

// restOf returns a body without the spans, which may overlap.
func restOf(body []byte, spans []event.Span) []byte {
	spans = slices.SortedFunc(slices.Values(spans), func(a, b event.Span) int { return cmp.Compare(a.Start, b.Start) })
	rest, at := []byte{}, 0
	for _, span := range spans {
		if span.Length > 0 {
			rest = append(rest, body[at:max(at, span.Start)]...)
			at = max(at, span.End())
		}
	}
	return append(rest, body[at:]...)
}

// A piece is the bytes of one event, and where they start in the body.
type piece struct {
	start int
	bytes []byte
}

func byStart(a, b piece) int { return cmp.Compare(a.start, b.start) }

var errNoFit = fmt.Errorf("%w: the events' bytes do not fit their delivery", ErrDamaged)

// appendBody undoes restOf. It sorts the pieces, of which none may be empty.
func appendBody(body, rest []byte, pieces []piece) ([]byte, error) {
	slices.SortStableFunc(pieces, byStart)
	for _, p := range pieces {
		gap := p.start - len(body)
		if p.start < 0 || gap > len(rest) {
			return nil, errNoFit
		}
		if gap > 0 {
			body = append(body, rest[:gap]...)
			rest = rest[gap:]
		}
		overlap := len(body) - p.start
		body = append(body, p.bytes[min(len(p.bytes), overlap):]...)
	}
	return append(body, rest...), nil
}
