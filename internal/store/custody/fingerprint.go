package custody

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash"

	"cairn/internal/event"
	"cairn/internal/ledger"
)

// A Fingerprint is a keyed hash by which a redacted event is recognised when it is sent again.
// Someone who lacks the key cannot use it to confirm a guess at that event.
type Fingerprint []byte

// FingerprintSize is the length of every Fingerprint.
const FingerprintSize = 16

// A Fingerprinter makes fingerprints under one key. It is not for concurrent use.
type Fingerprinter struct {
	mac hash.Hash
}

// NewFingerprinter returns the Fingerprinter of a key.
func NewFingerprinter(key []byte) *Fingerprinter { return &Fingerprinter{hmac.New(sha256.New, key)} }

func (f *Fingerprinter) sum(label string, digest []byte) Fingerprint {
	f.mac.Reset()
	f.mac.Write([]byte(label))
	f.mac.Write(digest)
	return f.mac.Sum(nil)[:FingerprintSize]
}

// Name returns a value that identifies the key without revealing it.
func (f *Fingerprinter) Name() Fingerprint { return f.sum("name", nil) }

// Identity returns the fingerprint of a dedupe key. An event that matches it has the same id
// as the redacted one, though perhaps other content.
func (f *Fingerprinter) Identity(key event.Digest) Fingerprint { return f.sum("identity ", key[:]) }

// Event returns the fingerprint of a dedupe sum. An event that matches it is the redacted one.
func (f *Fingerprinter) Event(sum event.Digest) Fingerprint { return f.sum("event ", sum[:]) }

// Bytes returns the fingerprint of the hash of an event's bytes. An event that has no id can
// be recognised only by this.
func (f *Fingerprinter) Bytes(sum ledger.Hash) Fingerprint { return f.sum("bytes ", sum[:]) }

// Fingerprints returns every fingerprint of an event. bytes is nil if they are not known.
func (f *Fingerprinter) Fingerprints(e *event.Event, bytes []byte) []Fingerprint {
	var all []Fingerprint
	if !e.DedupeKey.IsZero() {
		all = append(all, f.Identity(e.DedupeKey), f.Event(e.DedupeSum))
	}
	if e.ID == "" && len(bytes) > 0 {
		all = append(all, f.Bytes(sha256.Sum256(bytes)))
	}
	return all
}
