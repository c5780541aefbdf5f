package segment

import (
	"errors"
	"testing"

	"cairn/internal/event"
)

// This tries every three spans of a short body, so they are empty, overlap, nest and run backwards.
func TestABodyIsPutTogetherFromItsEventsAndTheRest(t *testing.T) {
	const body = "abcde"
	var all []event.Span
	for start := range len(body) + 1 {
		for length := range len(body) - start + 1 {
			all = append(all, event.Span{Start: start, Length: length})
		}
	}
	for n := range len(all) * len(all) * len(all) {
		spans := []event.Span{all[n%len(all)], all[n/len(all)%len(all)], all[n/len(all)/len(all)]}
		var pieces []piece
		var covered event.Ranges
		for _, span := range spans {
			if span.Length > 0 {
				pieces = append(pieces, piece{start: span.Start, bytes: []byte(body[span.Start:span.End()])})
				covered.Add(int64(span.Start), int64(span.End()-1))
			}
		}
		rest := restOf([]byte(body), spans)
		got, err := appendBody(nil, rest, pieces)
		if err != nil || string(got) != body || len(rest) != len(body)-int(covered.Count()) {
			t.Fatalf("%v leave %q, and give %q: %v", spans, rest, got, err)
		}
	}
}

func TestAnEventOutsideItsBodyIsDamage(t *testing.T) {
	for _, start := range []int{-1, 3} {
		if _, err := appendBody(nil, []byte("ab"), []piece{{start: start, bytes: []byte("x")}}); !errors.Is(err, ErrDamaged) {
			t.Errorf("at %d: %v", start, err)
		}
	}
}
