package sink

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"cairn/internal/search"
	"cairn/internal/search/follow"
	"cairn/internal/store"
	"cairn/internal/sys/retry"
	"cairn/internal/writer"
)

// An outlet gathers events into a message, and sends it.
type outlet interface {
	// take adds an event to the message, unless that is full.
	take(search.Record) bool
	empty() bool
	// ready reports whether a message that is not empty should go now.
	ready(caughtUp bool) bool
	// send returns nil once the receiver has the whole message, which is then empty.
	send(context.Context) error
	// reset empties the message, and closes any connection.
	reset()
}

// A pace holds the times that tests shorten.
type pace struct {
	// poll is between looks at the trail, and sync between visits to the sink's row.
	poll, sync time.Duration
	// firstRetry doubles with each failure, up to lastRetry.
	firstRetry, lastRetry time.Duration
	// look is between looks at whether commits succeed. Failures that add up to alarmAfter
	// raise the alarm, and calmAfter without one ends it.
	look, alarmAfter, calmAfter time.Duration
}

var usualPace = pace{
	poll: 500 * time.Millisecond, sync: 5 * time.Second, firstRetry: time.Second, lastRetry: 5 * time.Minute,
	look: 5 * time.Second, alarmAfter: 30 * time.Second, calmAfter: time.Minute,
}

// retries spaces the tries of a send that keeps failing.
func (p pace) retries() retry.Policy {
	return retry.Policy{First: p.firstRetry, Growth: 2, Longest: p.lastRetry, Jitter: 0.25, LongestAsked: p.lastRetry}
}

// A runner serves one sink. Every instance runs one, and only the one that holds the
// row's lease sends. It starts a send only if the lease will outlast it.
type runner struct {
	set *Set
	*way
	id  string
	out outlet

	held bool
	// syncedAt is from before the lease was last renewed, so it errs on the safe side.
	syncedAt   time.Time
	summaryDue bool

	// stored is the cursor in the row, and done what it should be. The events from
	// there up to ahead's are in the outlet.
	stored, done int64
	ahead        follow.Sifted

	failures int
	retryAt  time.Time
	// news is what the row has yet to hear.
	news news
}

type news struct {
	// success means that the receiver took a message. Finding nothing to send is none.
	success, summarised bool
	failure             string
}

func newRunner(s *Set, w *way) *runner {
	r := &runner{set: s, way: w, id: rand.Text(), stored: -1}
	switch w.Kind {
	case "webhook":
		r.out = newWebhook(w)
	case "syslog":
		r.out = newSyslog(w)
	case "slack", "email":
		r.out = newNotices(w, s.Options)
	}
	return r
}

// grace is how long a send in flight, and then its record, may hold up a stop.
const grace = 3 * time.Second

func (r *runner) run(ctx context.Context) {
	working, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	for troubled := false; ctx.Err() == nil; {
		busy, err := r.step(working)
		if err != nil && !troubled && ctx.Err() == nil {
			slog.Warn("a sink is waiting for the database", "sink", r.Name, "error", err)
		}
		troubled = err != nil
		if busy && !troubled {
			continue
		}
		select {
		case <-ctx.Done():
		case <-r.changed:
			r.syncedAt = time.Time{}
		case <-time.After(r.set.pace.poll):
		}
	}
	if r.held {
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
		defer cancel()
		_ = r.sync(leaving, 0) // if it fails, the lease runs out
	}
	r.out.reset()
}

// step reports whether there is more to do at once. Its errors are the database's.
func (r *runner) step(ctx context.Context) (busy bool, err error) {
	if err := r.renew(ctx); err != nil || !r.held || time.Now().Before(r.retryAt) {
		return false, err
	}
	// A message that failed goes again as it was.
	retrying := r.failures > 0 && !r.out.empty()
	if !retrying {
		if err := r.fill(ctx); err != nil {
			return false, err
		}
	}
	switch {
	case retrying || !r.out.empty() && r.out.ready(r.ahead.CaughtUp):
		return true, r.attempt(ctx, func(ctx context.Context) error {
			err := r.out.send(ctx)
			if err == nil {
				r.done = r.taken()
			}
			return err
		})
	case r.summaryDue:
		return true, r.summarise(ctx)
	case r.out.empty():
		r.done, r.failures = r.taken(), 0
	}
	return !r.ahead.CaughtUp, nil
}

// fill moves events into the outlet, and reads the trail at most once to do so.
func (r *runner) fill(ctx context.Context) error {
	if len(r.ahead.Matches) == 0 {
		sifted, err := follow.Sift(ctx, r.set.Trail, r.Query, r.ahead.Next, true)
		if err != nil {
			return err
		}
		r.ahead = sifted
	}
	for len(r.ahead.Matches) > 0 && r.out.take(r.ahead.Matches[0]) {
		r.ahead.Matches = r.ahead.Matches[1:]
	}
	return nil
}

// taken is the position before which every match has gone into the outlet.
func (r *runner) taken() int64 {
	if len(r.ahead.Matches) > 0 {
		return r.ahead.Matches[0].Position
	}
	return r.ahead.Next
}

// attempt sends under the lease, and records how that went.
func (r *runner) attempt(ctx context.Context, send func(context.Context) error) error {
	if r.stale() {
		return nil
	}
	sending, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	switch err := send(sending); {
	case ctx.Err() != nil:
		return nil
	case err == nil:
		if r.failures > 0 {
			slog.Info("a sink delivers again", "sink", r.Name)
		}
		r.failures, r.news.success, r.news.failure = 0, true, ""
	default:
		r.failures++
		r.news.failure, r.retryAt = r.set.noteFailure(r.way, r.failures, err)
	}
	r.syncedAt = time.Time{}
	return r.renew(ctx)
}

// noteFailure logs and counts a send that failed, and says when to try again.
func (s *Set) noteFailure(w *way, failures int, err error) (code string, retryAt time.Time) {
	f := classify(err)
	pause := s.pace.retries().Pause(failures, f.retryAfter)
	s.metrics.failures.WithLabelValues(w.Name).Inc()
	slog.Warn("a sink failed", "sink", w.Name, "code", f.code, "error", f.cause, "retry_in", pause.Round(time.Millisecond))
	return f.code, time.Now().Add(pause)
}

func (r *runner) stale() bool { return time.Since(r.syncedAt) >= r.set.pace.sync }

func (r *runner) renew(ctx context.Context) error {
	if !r.stale() {
		return nil
	}
	return r.sync(ctx, r.Timeout+2*r.set.pace.sync)
}

// sync takes or renews the lease if it can, and stores the cursor and the news. If
// someone else has moved the cursor, theirs stands.
func (r *runner) sync(ctx context.Context, lease time.Duration) error {
	began, stored, done, news := time.Now(), r.stored, r.done, r.news
	var moved, due bool
	row, err := r.set.edit(ctx, r.way, func(row *store.Sink, m writer.Moment) error {
		// A lease too far off is from before the clock was set back.
		if left := row.HeldUntil.Sub(m.Now); row.Holder != r.id && left > 0 && left < 5*time.Minute {
			return nil
		}
		row.Holder, row.HeldUntil = r.id, m.Now.Add(lease)
		moved = row.Next != stored
		if !moved {
			row.Next = done
		}
		if news.failure != "" {
			row.LastError, row.LastErrorAt = news.failure, m.Now
		} else if news.success {
			row.LastSuccessAt, row.LastErrorAt = m.Now, min(row.LastErrorAt, m.Now)
		}
		if news.summarised {
			row.SummarisedAt = m.Now
		}
		due = r.tellsPeople() && summaryDue(r.Summary, row.SummarisedAt, m.Now)
		return nil
	})
	if err != nil {
		return err
	}
	r.held, r.syncedAt, r.summaryDue, r.stored = row.Holder == r.id, began, due, row.Next
	r.news.success, r.news.summarised, r.news.failure = false, false, ""
	if moved || !r.held {
		r.out.reset()
		r.done, r.ahead, r.failures, r.retryAt = row.Next, follow.Sifted{Next: row.Next}, 0, time.Time{}
	}
	return nil
}
