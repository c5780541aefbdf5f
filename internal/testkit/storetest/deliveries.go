package storetest

import (
	"bytes"
	"crypto/rand"
	"errors"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/frames"
)

func delivery(position int64, body []byte) *store.Delivery {
	d := &store.Delivery{Position: position, ReceivedAt: event.MaxTime, Month: month, Kind: "corvo", Via: event.ViaHTTP, Headers: "A=%00%FF", Size: len(body)}
	d.Seal = ledger.SealDelivery(make([]byte, ledger.NonceSize), d.Kind, d.Via, d.Headers, body)
	d.Packed, d.Frames = frames.Pack(body)
	return d
}

func testBytes(f *fixture) {
	body := make([]byte, 2*frames.Size+10)
	rand.Read(body)
	stored := []*store.Delivery{delivery(0, body), delivery(1, nil)}
	f.commit(func(tx *store.Tx) error { return tx.PutDeliveries(f.ctx, stored) })
	if f.appender.Append(f.ctx, func(tx *store.Tx) error {
		return tx.PutDeliveries(f.ctx, []*store.Delivery{delivery(0, []byte("forged"))})
	}) == nil {
		f.Error("a second body was stored at one position")
	}

	var events []event.Event
	for _, span := range [][2]int{{0, 1}, {frames.Size - 1, 2}, {frames.Size, frames.Size}, {len(body) - 1, 1}, {0, len(body)}} {
		events = append(events, event.Event{Month: month, Span: event.Span{Start: span[0], Length: span[1]}})
	}
	events = append(events, event.Event{Month: month, Delivery: 1})
	sound := len(events)
	events = append(events, event.Event{Month: month, Span: event.Span{Start: len(body), Length: 1}}, event.Event{Month: month, Delivery: 2})
	check := func(i int, got []byte, err error) {
		want, _ := events[i].Span.In(body)
		if (err == nil) != (i < sound) || err == nil && !bytes.Equal(got, want) || errors.Is(err, store.ErrNoDelivery) != (events[i].Delivery == 2) {
			f.Errorf("span %v of delivery %d: got %d bytes and %v", events[i].Span, events[i].Delivery, len(got), err)
		}
	}
	for i := range events {
		got, d, err := f.reader.RowBytes(f.ctx, &events[i])
		check(i, got, err)
		if err == nil && d.Size > 0 {
			want := *stored[0]
			want.Packed = nil
			f.equal("delivery", *d, want)
		}
	}
	visits := 0
	f.must(f.reader.EachRowBytes(f.ctx, events, func(i int, got []byte, _ *store.Delivery, damage error) error {
		visits++
		check(i, got, damage)
		return nil
	}))
	f.equal("visits", visits, len(events))

	// A reading of only the wanted frames gives the same bytes, for any two events together.
	for first := range events[:len(events)-1] {
		for second := range events[:len(events)-1] {
			pair := []int{first, second}
			reading := store.NewReading([]event.Event{events[first], events[second]}, func(i int, got []byte, d *store.Delivery, damage error) error {
				check(pair[i], got, damage)
				f.equal("bytes in Body", len(d.Body), 0)
				return nil
			})
			reading.NeedsBody = func(string) bool { return false }
			_, err := f.reader.FromRows(f.ctx, reading, 1)
			f.must(err)
			f.equal("events not visited", reading.Wanted(), 0)
		}
	}
}
