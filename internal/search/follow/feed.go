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
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/store/custody"
)

const (
	pollInterval = 250 * time.Millisecond
	pollTimeout  = 30 * time.Second
	// recentBytes is the memory that the newest runs may take. A listener that lags further behind
	// must read the database for itself.
	recentBytes = 16 << 20
	// maxCatchingUp is how many such listeners may read at once.
	maxCatchingUp = 2
)

// ErrStopped means that the server is stopping.
var ErrStopped = errors.New("the server is stopping")

// nextRun returns the first events in the database, at positions from up to, but not including, to.
func nextRun(ctx context.Context, trail search.Trail, from, to int64) (search.Run, error) {
	view, err := search.NewView(ctx, trail, search.Options{})
	if err != nil {
		return search.Run{}, err
	}
	return search.NextRun(ctx, view, &query.Query{}, from, to)
}

// A Feed polls the trail while anyone listens, and keeps the newest runs. It never
// waits for a listener.
type Feed struct {
	trail      search.Trail
	catchingUp *semaphore.Weighted

	mu        sync.Mutex
	listeners int
	// recent holds the newest runs in order, with no hole between them.
	recent []*run
	// end is the position after the last event that was polled, or unknownEnd while nobody listens.
	end int64
	// caughtUpAt is the start of a poll that reached the end of the trail. The Feed has seen every
	// redaction from before that time.
	caughtUpAt time.Time
	// joinedAt is when the newest listener began.
	joinedAt time.Time
	// failure is the error of the latest poll, or nil.
	failure error
	// changed is closed and replaced by each call of change, to wake whoever waits on it.
	changed chan struct{}
}

const unknownEnd = -1

// NewFeed returns a Feed, which does nothing until Run is called.
func NewFeed(trail search.Trail) *Feed {
	return &Feed{
		trail:      trail,
		catchingUp: semaphore.NewWeighted(maxCatchingUp),
		end:        unknownEnd,
		changed:    make(chan struct{}),
	}
}

// change makes an edit under the lock, and then wakes the listeners and Run.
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
		idle := f.listeners == 0
		if idle {
			f.recent = nil
			f.end = unknownEnd
			f.failure = nil
		}
		end, changed := f.end, f.changed
		f.mu.Unlock()

		if idle {
			// Wait for the first listener.
			select {
			case <-ctx.Done():
			case <-changed:
			}
			continue
		}
		behind := f.poll(ctx, end)
		if !behind {
			select {
			case <-ctx.Done():
			case <-time.After(pollInterval):
			}
		}
	}
}

// poll reads the next run of events, and reports whether more are waiting.
func (f *Feed) poll(ctx context.Context, from int64) (behind bool) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	if from == unknownEnd {
		f.findEnd(ctx)
		return false
	}
	began := time.Now()
	found, err := nextRun(ctx, f.trail, from, math.MaxInt64)
	events := found.Events
	if err != nil {
		f.change(func() { f.failure = err })
		return false
	}
	if len(events) > 0 {
		newest := newRun(f.trail, from, events[len(events)-1].Position+1, events)
		f.change(func() { f.keep(newest) })
	} else if f.failure != nil {
		f.change(func() { f.failure = nil })
	}
	if found.Next == math.MaxInt64 {
		f.caughtUp(began)
		return false
	}
	return len(events) > 0
}

// findEnd starts the Feed at the present end of the trail.
func (f *Feed) findEnd(ctx context.Context) {
	end, err := f.trail.End(ctx)
	f.change(func() {
		f.failure = err
		if err == nil {
			f.end = end
		}
	})
}

// keep adds the newest run, and forgets the oldest ones that no longer fit. It needs f.mu.
func (f *Feed) keep(newest *run) {
	if slices.ContainsFunc(newest.events, isRedaction) {
		// The earlier runs may hold what the redaction erased.
		f.recent = nil
	}
	f.recent = append(f.recent, newest)
	f.end = newest.end
	f.failure = nil

	size := 0
	for i, kept := range slices.Backward(f.recent) {
		size += kept.size
		if size > recentBytes && kept != newest {
			f.recent = slices.Delete(f.recent, 0, i+1)
			break
		}
	}
}

// runAt returns the recent run that covers a position, or nil. It needs f.mu.
func (f *Feed) runAt(position int64) *run {
	i := sort.Search(len(f.recent), func(i int) bool { return f.recent[i].end > position })
	if i == len(f.recent) || f.recent[i].from > position {
		return nil
	}
	return f.recent[i]
}

// caughtUp records that a poll reached the end of the trail. It does so only if a listener may be
// waiting for that, so that an idle trail does not wake them all at each poll.
func (f *Feed) caughtUp(at time.Time) {
	f.mu.Lock()
	awaited := f.caughtUpAt.Before(f.joinedAt)
	f.mu.Unlock()
	if awaited {
		f.change(func() { f.caughtUpAt = at })
	}
}

func isRedaction(e event.Event) bool { return e.Source == event.Own && e.Type == custody.Redacted }
