// Package event holds Cairn's vocabulary as types: events, deliveries, senders
// and findings. It does no I/O.
package event

import "encoding/binary"

// Own is the reserved source of Cairn's own events, and their sender.
const Own = "cairn"

// The values of Event.Outcome, which may also be empty.
const (
	Success = "success"
	Failure = "failure"
)

// Unreadable is the type of the event that holds a body, or a record in one, which
// its kind could not read.
const Unreadable = "unreadable"

// Redacted is the type of what is left of an event that was erased.
const Redacted = "redacted"

// An Event is one audit record: a span of a delivery's bytes, plus the columns
// read from it. Once stored it never changes, and its leaf covers every field.
type Event struct {
	Position   int64  `json:"position"`
	Source     string `json:"source"`
	Sender     string `json:"sender"`
	ID         string `json:"id"`
	Type       string `json:"type"`
	Actor      string `json:"actor"`
	AUID       string `json:"auid"`
	UID        string `json:"uid"`
	Session    string `json:"session"`
	Exe        string `json:"exe"`
	IP         string `json:"ip"`
	Target     string `json:"target"`
	Outcome    string `json:"outcome"`
	Text       string `json:"text"`
	OccurredAt Time   `json:"occurred_at"`
	ReceivedAt Time   `json:"received_at"`

	// Month is the month of arrival that holds the event.
	Month Month `json:"-"`
	// Delivery is the position of the first event stored from the same body.
	Delivery int64 `json:"-"`
	Span     Span  `json:"-"`

	// DedupeKey finds the event when it is sent again, and DedupeSum says
	// whether the content is the same. Both are zero for an event with no id.
	DedupeKey Digest `json:"-"`
	DedupeSum Digest `json:"-"`
}

// IsRedacted reports whether e is what a redaction left. A sender can choose its type,
// but not without bytes.
func (e *Event) IsRedacted() bool { return e.Type == Redacted && e.Span.Length == 0 }

// A Span locates an event's bytes in its delivery's body.
type Span struct {
	Start, Length int
}

// End is the offset just past the span.
func (s Span) End() int { return s.Start + s.Length }

// Fits reports whether a body of size bytes holds the span.
func (s Span) Fits(size int) bool {
	return s.Start >= 0 && s.Length >= 0 && s.Start <= size && s.Length <= size-s.Start
}

// In returns the span's bytes, or false if body does not hold them.
func (s Span) In(body []byte) ([]byte, bool) {
	if !s.Fits(len(body)) {
		return nil, false
	}
	return body[s.Start:s.End()], true
}

// Blank overwrites the span, and so moves no other.
func (s Span) Blank(body []byte) {
	for i := s.Start; i < s.End(); i++ {
		body[i] = '*'
	}
}

// A Digest is a 128-bit key or hash.
type Digest [16]byte

// IsZero reports whether the digest is absent.
func (d Digest) IsZero() bool { return d == Digest{} }

// Order returns the sequence number or time with which a dedupe key starts, or 0 if it has none.
func (d Digest) Order() int64 {
	const hasOrder = 0x80
	if d[0]&hasOrder == 0 {
		return 0
	}
	return int64(binary.BigEndian.Uint64(d[:]) &^ (1 << 63))
}
