package follow

import (
	"context"
	"sync"
	"time"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/store"
)

// A run is every event at the positions from up to end. Listeners share it.
type run struct {
	from, end int64
	events    []event.Event
	size      int
	// records fetches the bytes, once, for the first listener that needs them.
	records func() ([]search.Record, error)
}

// eventSize is about what an Event takes, apart from its text and its bytes.
const eventSize = 400

func newRun(trail *store.Reader, from, end int64, events []event.Event) *run {
	r := &run{from: from, end: end, events: events}
	for i := range events {
		r.size += eventSize + len(events[i].Text) + events[i].Span.Length
	}
	var mu sync.Mutex
	var fetched []search.Record
	r.records = func() ([]search.Record, error) {
		mu.Lock()
		defer mu.Unlock()
		if fetched != nil {
			return fetched, nil
		}
		// One listener's leaving must not fail the others.
		ctx, cancel := context.WithTimeout(context.Background(), pollTimeout)
		defer cancel()
		records, err := search.Records(ctx, trail, events)
		if err == nil {
			fetched = records
		}
		return records, err
	}
	return r
}

// Read waits up to patience for events past the cursor, moves the cursor over
// some, and returns those that match q, which the caller must not change. They
// have their bytes only if q needs them. After an error it can be called again.
func (l *Listener) Read(ctx context.Context, q *query.Query, patience time.Duration) (matches []search.Record, err error) {
	r, err := l.await(ctx, patience)
	if err != nil || r == nil {
		return nil, err
	}
	var records []search.Record
	if q.NeedsBytes() {
		if records, err = r.records(); err != nil {
			return nil, err
		}
	}
	for i := range r.events {
		record := search.Record{Event: &r.events[i]}
		if records != nil {
			record = records[i]
		}
		if record.Position >= l.Next && q.Match(record.Event, record.Bytes) {
			matches = append(matches, record)
		}
	}
	l.Next = r.end
	return matches, nil
}
