package custody

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash"

	"cairn/internal/event"
	"cairn/internal/ledger"
)

// A Mark is a keyed hash by which a redacted event is recognised when it comes again. Without
// the key, it cannot confirm a guess at that event.
type Mark []byte

// MarkSize is the length of every Mark.
const MarkSize = 16

// A Marker makes Marks under one key. It is not for concurrent use.
type Marker struct {
	mac hash.Hash
}

// NewMarker returns the Marker of a key.
func NewMarker(key []byte) *Marker { return &Marker{hmac.New(sha256.New, key)} }

func (m *Marker) mark(label string, digest []byte) Mark {
	m.mac.Reset()
	m.mac.Write([]byte(label))
	m.mac.Write(digest)
	return m.mac.Sum(nil)[:MarkSize]
}

// Name returns a Mark that tells this Marker's key from others.
func (m *Marker) Name() Mark { return m.mark("name", nil) }

// Identity marks a dedupe key. Another event with this Mark reuses the redacted one's id.
func (m *Marker) Identity(key event.Digest) Mark { return m.mark("identity ", key[:]) }

// Event marks a dedupe sum. An event with this Mark is the redacted one.
func (m *Marker) Event(sum event.Digest) Mark { return m.mark("event ", sum[:]) }

// Bytes marks the hash of an event's bytes, which is all that there is to know an event by if
// it has no id.
func (m *Marker) Bytes(sum ledger.Hash) Mark { return m.mark("bytes ", sum[:]) }

// Marks returns all of an event's. bytes is nil if they are not known.
func (m *Marker) Marks(e *event.Event, bytes []byte) (marks []Mark) {
	if !e.DedupeKey.IsZero() {
		marks = append(marks, m.Identity(e.DedupeKey), m.Event(e.DedupeSum))
	}
	if e.ID == "" && len(bytes) > 0 {
		marks = append(marks, m.Bytes(sha256.Sum256(bytes)))
	}
	return marks
}
