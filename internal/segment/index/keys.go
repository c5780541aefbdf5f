package index

import (
	"cmp"
	"encoding/binary"

	"github.com/parquet-go/parquet-go/bloom"

	"cairn/internal/event"
)

// bitsPerKey gives the Bloom filter about one false answer in a thousand.
const bitsPerKey = 18

// Keys says which dedupe keys a group may hold.
type Keys struct {
	// Orders has, for each sender, the lowest and the highest order of its keys.
	Orders map[string][2]int64 `json:"orders"`
	// Filter is a Bloom filter of the keys that have no order.
	Filter []byte `json:"filter"`
}

// MayHold reports whether the group may have a sender's event with that key.
func (k *Keys) MayHold(sender string, key event.Digest) bool {
	if order := key.Order(); order > 0 {
		bounds := k.Orders[sender]
		return bounds[0] <= order && order <= bounds[1]
	}
	return len(k.Filter) >= bloom.BlockSize && bloom.MakeSplitBlockFilter(k.Filter).Check(hashIn(key))
}

// hashIn returns the second half of a key, which is part of a SHA-256.
func hashIn(key event.Digest) uint64 { return binary.BigEndian.Uint64(key[8:]) }

// A KeysBuilder collects dedupe keys. The zero value is ready.
type KeysBuilder struct {
	orders    map[string][2]int64
	unordered []uint64
}

// Add takes in the keys of events.
func (b *KeysBuilder) Add(events []event.Event) {
	if b.orders == nil {
		b.orders = map[string][2]int64{}
	}
	for i := range events {
		e := &events[i]
		if order := e.DedupeKey.Order(); order > 0 {
			bounds := b.orders[e.Sender]
			b.orders[e.Sender] = [2]int64{min(cmp.Or(bounds[0], order), order), max(bounds[1], order)}
		} else if !e.DedupeKey.IsZero() {
			b.unordered = append(b.unordered, hashIn(e.DedupeKey))
		}
	}
}

// Finish returns the Keys.
func (b *KeysBuilder) Finish() *Keys {
	keys := &Keys{Orders: b.orders}
	if len(b.unordered) > 0 {
		filter := make(bloom.SplitBlockFilter, bloom.NumSplitBlocksOf(int64(len(b.unordered)), bitsPerKey))
		filter.InsertBulk(b.unordered)
		keys.Filter = filter.Bytes()
	}
	return keys
}
