package follow

import (
	"context"
	"sync"

	"cairn/internal/event"
	"cairn/internal/search"
)

// A run holds every event at the positions from up to, but not including, end. Listeners share it.
type run struct {
	trail     search.BytesReader
	from, end int64
	events    []event.Event
	// size is about how much memory the run takes, once its bytes are fetched.
	size int

	mu sync.Mutex
	// fetched is nil until a listener needs the bytes.
	fetched []search.Record
}

// eventSize is about what an Event takes, apart from its text and its bytes.
const eventSize = 400

func newRun(trail search.BytesReader, from, end int64, events []event.Event) *run {
	r := &run{trail: trail, from: from, end: end, events: events}
	for i := range events {
		r.size += eventSize + len(events[i].Text) + events[i].Span.Length
	}
	return r
}

// records returns the events with their bytes, which it fetches only once.
func (r *run) records() ([]search.Record, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fetched != nil {
		return r.fetched, nil
	}
	// The fetch has a context of its own, so that one listener's leaving cannot fail the others.
	ctx, cancel := context.WithTimeout(context.Background(), pollTimeout)
	defer cancel()
	records, err := withBytes(ctx, r.trail, r.events)
	if err != nil {
		return nil, err
	}
	r.fetched = records
	return records, nil
}

// withBytes fetches the bytes of events. It marks those that are damaged, and goes on.
func withBytes(ctx context.Context, trail search.BytesReader, events []event.Event) ([]search.Record, error) {
	loaded, err := search.Load(ctx, trail, events)
	records := make([]search.Record, len(loaded))
	for i, each := range loaded {
		records[i] = search.Record{Event: each.Event, Bytes: each.Content.Raw, View: each.Content.View}
		if each.Damage != nil {
			records[i].Omitted = search.Damaged
		}
	}
	return records, err
}
