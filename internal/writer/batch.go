package writer

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/store/frames"
	"cairn/internal/sys/jsonspan"
)

// A Batch is a delivery that is ready for the lock: hashed and compressed. It
// holds no reference to the body, and a commit does not change it, so a failed
// commit can try it again.
type Batch struct {
	source   string
	token    string
	delivery store.Delivery
	events   []source.Event
	prepared []prepared // beside events
	checker  source.Checker
}

type prepared struct {
	hash  ledger.Hash
	jsonb []byte
}

// Prepare does all the work on a delivery that needs no lock. It is safe to call
// from many goroutines, and takes events over.
func (w *Writer) Prepare(d *event.Delivery, events []source.Event, checker source.Checker) *Batch {
	b := &Batch{
		source: d.Source, token: event.Bound(d.Headers.Get(event.HeaderToken)), checker: check.With(checker),
		events: events, prepared: make([]prepared, len(events)),
		delivery: store.Delivery{Kind: d.Kind, Via: d.Via, Headers: d.Headers.Encode(), Size: len(d.Body)},
	}
	var scratch []byte
	for i := range events {
		e, p := &events[i], &b.prepared[i]
		if e.Heartbeat > 0 {
			e.Source = d.Source
			e.MakeSafe()
			continue
		}
		bytes := d.Body[e.Span.Start:e.Span.End()]
		e.Source, p.hash = d.Source, sha256.Sum256(bytes)
		scratch = identify(e, p.hash, scratch)
		e.MakeSafe()
		if w.jsonb {
			p.jsonb = jsonspan.Tame(bytes)
		}
	}
	nonce := make([]byte, ledger.NonceSize)
	rand.Read(nonce)
	b.delivery.Seal = ledger.SealDelivery(nonce, d.Kind, d.Via, b.delivery.Headers, d.Body)
	b.delivery.Packed, b.delivery.Frames = frames.Pack(d.Body)
	return b
}

// identify sets the dedupe key and sum from values that are not yet shortened.
// Stored events hold both, so a change here would store every redelivery again.
func identify(e *source.Event, content ledger.Hash, scratch []byte) []byte {
	if e.Identity == "" {
		return scratch
	}
	if e.Content != nil {
		content = sha256.Sum256(e.Content)
	}
	scratch = scratch[:0]
	for _, part := range []string{e.Source, e.Sender, e.Identity} {
		scratch = append(binary.BigEndian.AppendUint32(scratch, uint32(len(part))), part...)
	}
	identity := sha256.Sum256(scratch)
	scratch = append(append(scratch[:0], identity[:]...), content[:]...)
	sum := sha256.Sum256(scratch)
	e.DedupeKey, e.DedupeSum = dedupeKey(e.Order, identity[:]), event.Digest(sum[:])
	e.Identity, e.Content = "", nil
	return scratch
}

// dedupeKey starts with the order, where there is one, so that the index grows at
// its right edge instead of everywhere. The top bit keeps the two sorts apart.
func dedupeKey(order int64, hash []byte) event.Digest {
	key := event.Digest(hash)
	key[0] &^= 0x80
	if order > 0 {
		binary.BigEndian.PutUint64(key[:], 1<<63|uint64(order))
	}
	return key
}

// variantKey is where an event is indexed if another already holds its identity.
// Every key thus has one row, however often an id is reused.
func variantKey(e *source.Event) event.Digest { return dedupeKey(e.Order, e.DedupeSum[:]) }
