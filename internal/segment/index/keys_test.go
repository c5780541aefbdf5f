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

func storedKeys(t *testing.T, events []event.Event) *Keys {
	var b KeysBuilder
	b.Add(events[:len(events)/2])
	b.Add(events[len(events)/2:])
	keys, _, err := Decode[Keys](Encode(b.Finish()))
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

func TestKeysWithAnOrderAreKnownByTheirSendersRange(t *testing.T) {
	keys := storedKeys(t, []event.Event{
		{Sender: "a", DedupeKey: keyOf(1, 20)}, {Sender: "b", DedupeKey: keyOf(2, 1<<62+1)}, {Sender: "a", DedupeKey: keyOf(3, 10)}, {Sender: "a"},
	})
	for order, want := range map[uint64]bool{0: false, 9: false, 10: true, 20: true, 21: false} {
		if keys.MayHold("a", keyOf(1, order)) != want || keys.MayHold("c", keyOf(1, order)) {
			t.Errorf("order %d: want %t, and only for its own sender", order, want)
		}
	}
	if !keys.MayHold("b", keyOf(2, 1<<62+1)) || keys.MayHold("b", keyOf(2, 1<<62)) {
		t.Error("a large order was rounded")
	}
}

func TestKeysWithNoOrderAreNeverMissedAndSeldomImagined(t *testing.T) {
	const count = 5000
	var events []event.Event
	for id := range count {
		events = append(events, event.Event{DedupeKey: keyOf(id, 0)})
	}
	keys, imagined := storedKeys(t, events), 0
	for id := range count {
		if !keys.MayHold("", keyOf(id, 0)) {
			t.Fatalf("key %d is missed", id)
		}
		if keys.MayHold("", keyOf(count+id, 0)) {
			imagined++
		}
	}
	if imagined > count/200 {
		t.Errorf("%d of %d absent keys may be held", imagined, count)
	}
}
