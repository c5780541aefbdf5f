package index

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"testing"

	"cairn/internal/event"
)

// keyOf returns a dedupe key as the writer makes it. An order of 0 is none.
func keyOf(id int, order uint64) event.Digest {
	sum := sha256.Sum256(fmt.Append(nil, id))
	key := event.Digest(sum[:])
	key[0] &^= 0x80
	if order > 0 {
		binary.BigEndian.PutUint64(key[:], 1<<63|order)
	}
	return key
}

func builderOf(events []event.Event) *KeysBuilder {
	b := &KeysBuilder{}
	b.Add(events[:len(events)/2])
	b.Add(events[len(events)/2:])
	return b
}

func TestKeysWithAnOrderAreKnownByTheirSendersRange(t *testing.T) {
	b := builderOf([]event.Event{
		{Sender: "a", DedupeKey: keyOf(1, 20)}, {Sender: "b", DedupeKey: keyOf(2, 1<<62+1)}, {Sender: "a", DedupeKey: keyOf(3, 10)}, {Sender: "a"},
	})
	orders, _, err := Decode[Orders](Encode(b.Orders))
	if err != nil {
		t.Fatal(err)
	}
	for order, want := range map[int64]bool{9: false, 10: true, 20: true, 21: false} {
		if orders.MayHold("a", order) != want || orders.MayHold("c", order) {
			t.Errorf("order %d: want %t, and only for its own sender", order, want)
		}
	}
	if !orders.MayHold("b", 1<<62+1) || orders.MayHold("b", 1<<62) {
		t.Error("a large order was rounded")
	}
}

func TestKeysWithNoOrderAreNeitherMissedNorImagined(t *testing.T) {
	for _, count := range []int{1, 300, 70_000} {
		var events []event.Event
		for id := range count {
			events = append(events, event.Event{DedupeKey: keyOf(id, 0)})
		}
		prints, _, err := DecodePrints(builderOf(events).Prints())
		if err != nil {
			t.Fatal(err)
		}
		for id := range count {
			if !prints.MayHold(keyOf(id, 0)) || prints.MayHold(keyOf(count+id, 0)) {
				t.Fatalf("of %d keys, %d is missed or %d imagined", count, id, count+id)
			}
		}
	}
}
