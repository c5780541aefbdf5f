package follow

import (
	"context"
	"time"

	"cairn/internal/query"
	"cairn/internal/search"
)

// A Listener is one cursor. It is not for concurrent use.
type Listener struct {
	feed *Feed
	// Next is the position that it goes on from.
	Next int64
	// began is when it started. It takes no run until the Feed has caught up since then,
	// because the run may hold an event that was redacted a moment before.
	began time.Time
}

// Listen starts at a position. The caller must Close the Listener.
func (f *Feed) Listen(from int64) *Listener {
	f.mu.Lock()
	f.joinedAt = time.Now()
	l := &Listener{feed: f, Next: from, began: f.joinedAt}
	f.listeners++
	first := f.listeners == 1
	f.mu.Unlock()
	if first {
		// Wake Run, which is idle.
		f.change(func() {})
	}
	return l
}

// Close lets the Feed stop polling.
func (l *Listener) Close() {
	l.feed.mu.Lock()
	defer l.feed.mu.Unlock()
	l.feed.listeners--
}

// Read waits for events past the cursor, for no longer than wait. It moves the cursor over some
// of them, and returns those that match q. They have their bytes only if q needs them. They are
// shared, so the caller must not change them. An event whose bytes are damaged is returned
// without them, if its columns allow a match. After an error, Read can be called again.
func (l *Listener) Read(ctx context.Context, q *query.Query, wait time.Duration) (matches []search.Record, err error) {
	r, err := l.await(ctx, wait)
	if err != nil || r == nil {
		return nil, err
	}
	var records []search.Record
	if q.NeedsBytes() {
		records, err = r.records()
		if err != nil {
			return nil, err
		}
	}
	for i := range r.events {
		record := search.Record{Event: &r.events[i]}
		if records != nil {
			record = records[i]
		}
		if record.Position >= l.Next && record.MayMatch(q) {
			matches = append(matches, record)
		}
	}
	l.Next = r.end
	return matches, nil
}

// await returns the run that covers the cursor, or nil if none comes in time.
func (l *Listener) await(ctx context.Context, wait time.Duration) (*run, error) {
	timeout := time.After(wait)
	f := l.feed
	for {
		f.mu.Lock()
		end, failure, changed := f.end, f.failure, f.changed
		caughtUp := !f.caughtUpAt.Before(l.began)
		r := f.runAt(l.Next)
		f.mu.Unlock()
		switch {
		case failure != nil:
			return nil, failure
		case r != nil && caughtUp:
			return r, nil
		case r == nil && l.Next < end:
			return f.catchUp(ctx, l.Next, end)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timeout:
			return nil, nil
		case <-changed:
		}
	}
}

// catchUp reads a run for one listener that is too far behind to share the recent ones.
func (f *Feed) catchUp(ctx context.Context, from, end int64) (*run, error) {
	if err := f.catchingUp.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer f.catchingUp.Release(1)
	found, err := nextRun(ctx, f.trail, from, end)
	return newRun(f.trail, from, found.Next, found.Events), err
}
