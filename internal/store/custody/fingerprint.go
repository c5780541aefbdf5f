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
type Fingerprint []byte

// MarkSize is the length of every Mark.
const FingerprintSize = 16

// A Marker makes Marks under one key. It is not for concurrent use.
type Fingerprinter struct {
	mac hash.Hash
}

// NewMarker returns the Marker of a key.
func NewFingerprinter(key []byte) *Fingerprinter { return &Fingerprinter{hmac.New(sha256.New, key)} }

func (m *Fingerprinter) mark(label string, digest []byte) Fingerprint {
	m.mac.Reset()
	m.mac.Write([]byte(label))
	m.mac.Write(digest)
	return m.mac.Sum(nil)[:FingerprintSize]
}

// Name returns a Mark that tells this Marker's key from others.
func (m *Fingerprinter) Name() Fingerprint { return m.mark("name", nil) }

// Identity marks a dedupe key. Another event with this Mark reuses the redacted one's id.
func (m *Fingerprinter) Identity(key event.Digest) Fingerprint { return m.mark("identity ", key[:]) }

// Event marks a dedupe sum. An event with this Mark is the redacted one.
func (m *Fingerprinter) Event(sum event.Digest) Fingerprint { return m.mark("event ", sum[:]) }

// Bytes marks the hash of an event's bytes, which is all that there is to know an event by if
// it has no id.
func (m *Fingerprinter) Bytes(sum ledger.Hash) Fingerprint { return m.mark("bytes ", sum[:]) }

// Marks returns all of an event's. bytes is nil if they are not known.
func (m *Fingerprinter) Fingerprints(e *event.Event, bytes []byte) (marks []Fingerprint) {
	if !e.DedupeKey.IsZero() {
		marks = append(marks, m.Identity(e.DedupeKey), m.Event(e.DedupeSum))
	}
	if e.ID == "" && len(bytes) > 0 {
		marks = append(marks, m.Bytes(sha256.Sum256(bytes)))
	}
	return marks
}
