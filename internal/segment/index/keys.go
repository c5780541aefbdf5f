package index

import (
	"cmp"
	"encoding/binary"
	"slices"

	"cairn/internal/event"
)

// Orders has, for each sender, the lowest and the highest order of its dedupe keys in a group.
type Orders map[string][2]int64

// MayHold reports whether the group may have a sender's event with that order.
func (o Orders) MayHold(sender string, order int64) bool {
	bounds := o[sender]
	return bounds[0] <= order && order <= bounds[1]
}

// Prints holds 40 bits of each of a group's dedupe keys that have no order. Every such key that
// arrives is looked for in every group, and each false answer costs a read of the group's keys. A
// Bloom filter would give dozens for each commit to a long trail, and this gives one in hundreds.
type Prints struct {
	// The prints whose first 8 bits are b lie in rests, from starts[b] up to starts[b+1].
	starts [257]uint32
	rests  []uint32
}

// printOf returns 40 bits from the second half of a key, which is part of a SHA-256.
func printOf(key event.Digest) uint64 { return binary.BigEndian.Uint64(key[8:]) >> 24 }

// MayHold reports whether the group may have an event with that key.
func (p *Prints) MayHold(key event.Digest) bool {
	bits := printOf(key)
	first := bits >> 32
	_, found := slices.BinarySearch(p.rests[p.starts[first]:p.starts[first+1]], uint32(bits))
	return found
}

// DecodePrints undoes KeysBuilder.Prints. It panics if the bytes are not ones that Cairn wrote.
func DecodePrints(stored []byte) (p *Prints, size int, err error) {
	p = &Prints{}
	for b := range len(p.starts) - 1 {
		count, read := binary.Uvarint(stored)
		p.starts[b+1] = p.starts[b] + uint32(count)
		stored = stored[read:]
	}
	p.rests = make([]uint32, len(stored)/4)
	_, err = binary.Decode(stored, binary.BigEndian, p.rests)
	return p, 4 * (len(p.starts) + len(p.rests)), err
}

// A KeysBuilder collects dedupe keys. The zero value is ready.
type KeysBuilder struct {
	Orders Orders
	prints []uint64
}

// Add takes in the keys of events.
func (b *KeysBuilder) Add(events []event.Event) {
	if b.Orders == nil {
		b.Orders = Orders{}
	}
	for i := range events {
		e := &events[i]
		if order := e.DedupeKey.Order(); order > 0 {
			bounds := b.Orders[e.Sender]
			b.Orders[e.Sender] = [2]int64{min(cmp.Or(bounds[0], order), order), max(bounds[1], order)}
		} else if !e.DedupeKey.IsZero() {
			b.prints = append(b.prints, printOf(e.DedupeKey))
		}
	}
}

// Prints returns the stored form of the Prints: how many begin with each byte, and then the rest
// of each, in order. It is empty if every key has an order.
func (b *KeysBuilder) Prints() (stored []byte) {
	if len(b.prints) == 0 {
		return nil
	}
	slices.Sort(b.prints)
	var counts [256]uint64
	for _, bits := range b.prints {
		counts[bits>>32]++
	}
	for _, count := range counts {
		stored = binary.AppendUvarint(stored, count)
	}
	for _, bits := range b.prints {
		stored = binary.BigEndian.AppendUint32(stored, uint32(bits))
	}
	return stored
}
