package storetest

import (
	"crypto/rand"
	"errors"
	"math"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// widest is the longest value of a column, and does not compress.
func widest() (s string) {
	for len(s) < event.MaxColumn {
		s += rand.Text()
	}
	return s[:event.MaxColumn]
}

func testEvents(f *fixture) {
	empty, low, high := at(0), at(1), at(ledger.MaxPosition)
	low.OccurredAt, low.ReceivedAt, low.DedupeKey, low.DedupeSum = event.MinTime, -1, event.Digest{15: 1}, event.Digest{0: 1}
	high.OccurredAt, high.ReceivedAt, high.Delivery = event.MaxTime, event.MaxTime-1, ledger.MaxPosition-1
	high.Span = event.Span{Start: math.MaxInt32, Length: math.MaxInt32 - 1}
	high.DedupeKey, high.DedupeSum = event.Digest([]byte(strings.Repeat("\xff", 16))), event.Digest([]byte("0123456789abcdef"))
	numeric := at(2)
	for _, c := range event.Columns {
		*c.Field(&low), *c.Field(&high), *c.Field(&numeric) = c.Name+" '?\" $1 \\N\t\r\n\ufffd🚀 ", widest(), "0009007199254740995.50"
	}
	high.Text = strings.Repeat("é", 1<<20)
	f.put(empty, low, numeric, high)
	for _, want := range []event.Event{empty, low, numeric, high} {
		got, err := f.reader.Row(f.ctx, want.Position)
		f.must(err)
		f.equal("event", *got, want)
	}
	_, err := f.reader.Row(f.ctx, 3)
	f.equal("an absent event", err, store.ErrNotFound)
}

func testKnown(f *fixture) {
	f.commit(func(tx *store.Tx) error { return tx.PutMonth(f.ctx, store.Month{Month: month.Next()}) })
	events, keys, want := []event.Event{at(5000)}, []event.Digest{{}}, []event.Event{}
	for n := range int64(4100) {
		e := at(n)
		e.DedupeKey, e.DedupeSum = event.Digest{0x80, byte(n >> 8), byte(n)}, event.Digest{byte(n), 1}
		if n > 2000 {
			e.Month = month.Next()
		}
		keys = append(keys, e.DedupeKey)
		if n%3 == 0 {
			events = append(events, e)
			want = append(want, e)
		}
	}
	f.put(events...)
	f.commit(func(tx *store.Tx) error {
		got, err := tx.WithDedupeKeys(f.ctx, keys)
		f.equal("known", got, want)
		return err
	})
}

func testWalk(f *fixture) {
	all := []int64{math.MinInt64, -1, 0, 1, 8191, 8192, 8193, 1 << 40, math.MaxInt64 - 1, math.MaxInt64}
	for _, position := range all {
		f.put(at(position))
	}
	for _, c := range []struct {
		from, to int64
		want     []int64
	}{
		{math.MinInt64, math.MaxInt64, all},
		{0, 1 << 40, all[2:7]},
		{1, 8193, all[3:6]},
		{2, 8191, []int64{}},
		{1, 1, []int64{}},
		{math.MinInt64, math.MinInt64, []int64{}},
	} {
		got := []int64{}
		f.must(f.reader.WalkRows(f.ctx, c.from, c.to, func(e *event.Event) error { got = append(got, e.Position); return nil }))
		f.equal("positions", got, c.want)
	}
	stop := errors.New("stop")
	f.equal("the visitor's error", f.reader.WalkRows(f.ctx, 0, 9, func(*event.Event) error { return stop }), stop)
	n, err := f.reader.CountRows(f.ctx, 0, 8192)
	f.must(err)
	f.equal("count", n, int64(3))
}
