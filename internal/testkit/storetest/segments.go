package storetest

import (
	"bytes"
	"crypto/rand"
	"math"

	"cairn/internal/event"
	"cairn/internal/store"
)

func (f *fixture) segments() []store.Segment {
	f.Helper()
	catalogue, err := f.reader.Catalogue(f.ctx)
	f.must(err)
	f.equal("the catalogue is vouched for", catalogue.Vouched, true)
	return catalogue.Segments
}

func testSegments(f *fixture) {
	events := make([]byte, 2*store.ChunkSize+1)
	rand.Read(events)
	late := store.Segment{ID: 20, Month: month.Next(), First: 10, Last: 19}
	early := store.Segment{ID: 21, Month: month, First: 0, Last: 9}
	for _, s := range []store.Segment{late, early} {
		f.commit(func(tx *store.Tx) error { return tx.PutSegment(f.ctx, s, events, []byte("index")) })
	}
	f.equal("segments", f.segments(), []store.Segment{early, late})

	chunks, err := f.reader.Chunks(f.ctx, &late, store.EventsFile, 0, 2)
	f.must(err)
	f.equal("the events file", bytes.Join(chunks, nil), events)
	chunks, err = f.reader.Chunks(f.ctx, &late, store.IndexOfEvents, 0, 1)
	f.must(err)
	f.equal("the index, and a chunk beyond it", chunks, [][]byte{[]byte("index"), nil})

	rewritten := store.Segment{ID: 22, Replaces: late.ID, Month: late.Month, First: 10, Last: 19}
	f.commit(func(tx *store.Tx) error {
		f.must(tx.RemoveSegment(f.ctx, late.ID))
		return tx.PutSegment(f.ctx, rewritten, events, nil)
	})
	f.equal("segments after a rewrite", f.segments(), []store.Segment{early, rewritten})
	chunks, err = f.reader.Chunks(f.ctx, &late, store.EventsFile, 0, 0)
	f.must(err)
	f.equal("the chunks of the old segment", chunks, [][]byte{nil})
}

// testPruning has more events than one transaction deletes, in deliveries of 1,000.
func testPruning(f *fixture) {
	const sealed, hold = 10_000, 9000
	var events []event.Event
	var deliveries []*store.Delivery
	for position := range int64(sealed + 1) {
		e := at(position)
		e.Delivery = position - position%1000
		if e.Delivery == position {
			deliveries = append(deliveries, delivery(position, nil))
		}
		events = append(events, e)
	}
	events[hold].Source, events[hold].Type = event.Own, "hold.placed"
	events[1].Source, events[1].Type = "agents", "hold.placed"
	f.put(events...)
	f.commit(func(tx *store.Tx) error { return tx.PutDeliveries(f.ctx, deliveries) })

	s := store.Segment{ID: sealed + 1, Month: month, Last: sealed - 1}
	f.must(f.appender.Prune(f.ctx, &s))
	rows, err := f.reader.CountRows(f.ctx, 0, math.MaxInt64)
	f.must(err)
	f.equal("rows of a segment that is not in the catalogue", rows, int64(len(events)))

	f.commit(func(tx *store.Tx) error { return tx.PutSegment(f.ctx, s, []byte{1}, nil) })
	f.must(f.appender.Prune(f.ctx, &s))
	var left []int64
	f.must(f.reader.WalkRows(f.ctx, 0, math.MaxInt64, func(e *event.Event) error {
		left = append(left, e.Position)
		return nil
	}))
	f.equal("rows", left, []int64{hold, sealed})
	sizes, err := f.reader.DeliverySizes(f.ctx, 0, sealed)
	f.must(err)
	left = nil
	for _, d := range sizes {
		left = append(left, d.Position)
	}
	f.equal("deliveries", left, []int64{hold, sealed})
	next, err := f.reader.NextPrunable(f.ctx, 0)
	f.must(err)
	f.equal("the next row that could go", next, int64(sealed))
}
