// Package follow lets any number of listeners follow the trail, each with its own
// cursor over positions, at the cost to the database of one.
package follow

import (
	"context"
	"errors"
	"math"
	"slices"
	"sort"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

const (
	pollInterval = 250 * time.Millisecond
	pollTimeout  = 30 * time.Second
	// recentBytes is how far a listener may lag before it must read for itself.
	recentBytes = 16 << 20
	// laggards is how many such listeners may read at once.
	laggards = 2
)

// ErrStopped means that the server is stopping.
var ErrStopped = errors.New("the server is stopping")

// A Feed polls the trail while anyone listens, and keeps the newest runs. It never
// waits for a listener.
type Feed struct {
	trail    *store.Reader
	catching *semaphore.Weighted

	mu        sync.Mutex
	listeners int
	// recent ends at end, and has no hole. While nobody listens, end is unknown.
	recent []*run
	end    int64
	// caughtUpAt is when a poll began that reached the end of the trail, and so has seen every
	// earlier redaction. joinedAt is when the newest listener began.
	caughtUpAt, joinedAt time.Time
	// failure is that of the latest poll.
	failure error
	// changed is closed and replaced after each change of the above.
	changed chan struct{}
}

const unknown = -1

// NewFeed returns a Feed, which needs Run.
func NewFeed(trail *store.Reader) *Feed {
	return &Feed{trail: trail, catching: semaphore.NewWeighted(laggards), end: unknown, changed: make(chan struct{})}
}

func (f *Feed) change(edit func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit()
	close(f.changed)
	f.changed = make(chan struct{})
}

// Run polls until ctx ends, which also ends every listener.
func (f *Feed) Run(ctx context.Context) {
	defer f.change(func() { f.failure = ErrStopped })
	for ctx.Err() == nil {
		f.mu.Lock()
		if f.listeners == 0 {
			f.recent, f.end, f.failure = nil, unknown, nil
		}
		listeners, end, changed := f.listeners, f.end, f.changed
		f.mu.Unlock()

		var again <-chan time.Time
		if listeners > 0 {
			if more := f.poll(ctx, end); more {
				continue
			}
			again, changed = time.After(pollInterval), nil
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-again:
		}
	}
}

// poll reports whether it is behind.
func (f *Feed) poll(ctx context.Context, from int64) (more bool) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	if from == unknown {
		end, err := f.trail.End(ctx)
		f.change(func() {
			if f.failure = err; err == nil {
				f.end = end
			}
		})
		return false
	}
	began := time.Now()
	events, next, err := f.trail.Run(ctx, store.Filter{}, from, math.MaxInt64)
	if err == nil && next == math.MaxInt64 {
		defer f.caughtUp(began)
	}
	if len(events) == 0 || err != nil {
		if err != nil || f.failure != nil {
			f.change(func() { f.failure = err })
		}
		return false
	}
	r := newRun(f.trail, from, events[len(events)-1].Position+1, events)
	f.change(func() {
		if slices.ContainsFunc(events, isRedaction) {
			f.recent = nil // The earlier runs may hold what it erased.
		}
		f.recent, f.end, f.failure = append(f.recent, r), r.end, nil
		size := 0
		for i, kept := range slices.Backward(f.recent) {
			if size += kept.size; size > recentBytes && kept != r {
				f.recent = slices.Delete(f.recent, 0, i+1)
				break
			}
		}
	})
	return next < math.MaxInt64
}

// caughtUp wakes the listeners only if one of them may be waiting for this.
func (f *Feed) caughtUp(at time.Time) {
	f.mu.Lock()
	awaited := f.caughtUpAt.Before(f.joinedAt)
	f.mu.Unlock()
	if awaited {
		f.change(func() { f.caughtUpAt = at })
	}
}

func isRedaction(e event.Event) bool { return e.Source == event.Own && e.Type == custody.Redacted }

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

// await returns the run that holds the cursor, or nil after patience.
func (l *Listener) await(ctx context.Context, patience time.Duration) (*run, error) {
	timeout := time.After(patience)
	for f := l.feed; ; {
		f.mu.Lock()
		end, failure, changed := f.end, f.failure, f.changed
		current := !f.caughtUpAt.Before(l.began)
		var r *run
		if i := sort.Search(len(f.recent), func(i int) bool { return f.recent[i].end > l.Next }); i < len(f.recent) && f.recent[i].from <= l.Next {
			r = f.recent[i]
		}
		f.mu.Unlock()
		switch {
		case failure != nil:
			return nil, failure
		case r != nil && current:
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

func (f *Feed) catchUp(ctx context.Context, from, end int64) (*run, error) {
	if err := f.catching.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer f.catching.Release(1)
	events, next, err := f.trail.Run(ctx, store.Filter{}, from, end)
	return newRun(f.trail, from, next, events), err
}
