package writer_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"cairn/internal/event"
	"cairn/internal/retention/redact"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

// withAndWithoutOrder returns n events whose dedupe keys have an order, and n whose keys have none.
func withAndWithoutOrder(n int) (elements []string) {
	for i := range n {
		written := fmt.Sprintf("2026-01-05T10:00:%02dZ", i)
		elements = append(elements, timed("h", fmt.Sprint(i), written, ""), timed("h", fmt.Sprint("no time ", i), "soon", ""))
	}
	return elements
}

func TestKeysAreFoundInEverySegment(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		all := withAndWithoutOrder(30)
		// Every third pair is kept back, so that new keys lie inside each segment's range.
		for part := range slices.Chunk(all, 12) {
			tr.Send(slices.Concat(part[:2], part[4:8], part[10:])...)
			tr.Seal()
		}
		equal(t, "all of them", tr.Send(all...), result(20, 40))
		equal(t, "in rows and segments", tr.Send(all...), result(0, 60))
		tr.Seal()
		equal(t, "in segments whose ranges overlap", tr.Join().Send(all...), result(0, 60))
		equal(t, "findings", len(tr.Findings(event.Open)), 0)
	})
}

func TestARedactedEventInASegmentDoesNotComeBack(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		secrets := []string{timed("h", "1", "2026-01-05T10:00:00Z", "hunter2"), timed("h", "2", "soon", "hunter2")}
		tr.Send(secrets...)
		for position := range int64(2) {
			_, err := tr.Redact(t.Context(), redact.Request{Position: position, By: "pat", Reason: "a password"})
			must(t, err)
			tr.Seal()
		}
		tr.Start()
		equal(t, "a redelivery", tr.Send(secrets[0], element("h", "3"), secrets[1]), result(1, 2))
		must(t, tr.Reader.EachBytes(t.Context(), tr.Events(""), func(_ int, _ []byte, d *store.Delivery, damage error) error {
			equal(t, "the secret is in a body", bytes.Contains(d.Body, []byte("hunter2")), false)
			return damage
		}))
		tr.MustVerify()
	})
}

func TestDamageToASegmentNeverDropsAnEvent(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		all := withAndWithoutOrder(3)
		tr.Send(slices.Concat(all[:2], all[4:])...)
		tr.Seal()
		sealed := tr.Segments()[0]
		tr.DamageChunks(sealed, store.IndexOfEvents)
		tr.Start()
		equal(t, "with a damaged index", tr.Send(all...), result(2, 4))

		tr.DamageChunks(sealed, store.EventsFile)
		tr.Start()
		equal(t, "with damaged events", tr.Send(all...), result(4, 2))
	})
}
