package sink

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"cairn/internal/event"
	"cairn/internal/sys/retry"
	"cairn/internal/words"
)

// An Instance is what an alarm says about the server that raises it.
type Instance struct {
	Host string
	// Store must not need the database.
	Store func() event.StoreCondition
}

// An episode is a time in which commits fail, on and off or without a break.
type episode struct {
	began, lastFailed time.Time
	// failedFor adds up the looks that found a failure. Two blips do not make an alarm.
	failedFor time.Duration
	announced bool
}

// A turn is what one look at the writer changed.
type turn int

const (
	unchanged turn = iota
	raised
	over
)

// note takes in a look that covered the time from one moment to another.
func (e *episode) note(p pace, from, to time.Time, failed bool) turn {
	if failed {
		if e.failedFor == 0 {
			e.began = from
		}
		e.failedFor += to.Sub(from)
		e.lastFailed = to
		if e.announced || e.failedFor < p.alarmAfter {
			return unchanged
		}
		e.announced = true
		return raised
	}
	if to.Sub(e.lastFailed) < p.calmAfter {
		return unchanged
	}
	wasAnnounced := e.announced
	e.failedFor, e.announced = 0, false
	if wasAnnounced {
		return over
	}
	return unchanged
}

// WatchCommits tells every slack and email sink when commits keep failing, and again when
// that is over, until ctx ends. Any other notice is first an event, which is just what
// cannot be stored then. So this uses no cursor, lease or query, and never reads the trail.
func (s *Set) WatchCommits(ctx context.Context, instance Instance) {
	var current episode
	var latest bulletin
	lookedAt, failures := time.Now(), s.Writer.FailedCommits()
	for {
		retry.Sleep(ctx, s.pace.look)
		// On a disk that is nearly full, a ping may fit where a delivery does not. So the
		// failures of all other commits count too.
		pinged := s.ping(ctx)
		if ctx.Err() != nil {
			return
		}
		now, failuresNow := time.Now(), s.Writer.FailedCommits()
		switch current.note(s.pace, lookedAt, now, pinged != nil || failuresNow > failures) {
		case raised:
			latest = s.address(s.commitNotice(instance, current, words.CommitsFailing))
		case over:
			latest = s.address(s.commitNotice(instance, current, words.CommitsRecovered))
		case unchanged:
		}
		s.deliver(ctx, latest)
		// Time spent on a slow receiver is not known to be time in which commits failed.
		lookedAt, failures = time.Now(), failuresNow
	}
}

// ping tries a commit, if there is anyone to tell of its failure.
func (s *Set) ping(ctx context.Context) error {
	if len(s.waysToPeople()) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.pace.alarmAfter)
	defer cancel()
	return s.Writer.Ping(ctx)
}

func (s *Set) waysToPeople() (ways []*way) {
	for _, w := range s.setup.Load().ways {
		if w.tellsPeople() {
			ways = append(ways, w)
		}
	}
	return ways
}

// commitNotice returns the notice of an alarm, or of its end, in the given words.
func (s *Set) commitNotice(instance Instance, e episode, word func(event.CommitTrouble) words.Notice) notice {
	said := word(event.CommitTrouble{Began: event.At(e.began), LastFailed: event.At(e.lastFailed), Store: instance.Store()})
	return single(item{headline: said.Headline, subject: instance.Host, detail: said.Detail, advice: said.Advice, link: s.PublicURL + "/"})
}

// A bulletin is a notice, with the sinks that have yet to take it, by name. A newer one replaces it.
type bulletin struct {
	notice notice
	owed   map[string]*attempts
}

type attempts struct {
	failures  int
	retryAt   time.Time
	delivered bool
}

func (s *Set) address(n notice) bulletin {
	b := bulletin{notice: n, owed: map[string]*attempts{}}
	for _, w := range s.waysToPeople() {
		b.owed[w.Name] = &attempts{}
	}
	return b
}

// deliver tries each sink that is due, side by side, as it is configured now.
func (s *Set) deliver(ctx context.Context, b bulletin) {
	var sending sync.WaitGroup
	for _, w := range s.waysToPeople() {
		tried := b.owed[w.Name]
		if tried == nil || tried.delivered || time.Now().Before(tried.retryAt) {
			continue
		}
		sending.Go(func() { s.tellNow(ctx, w, b.notice, tried) })
	}
	sending.Wait()
}

func (s *Set) tellNow(ctx context.Context, w *way, n notice, tried *attempts) {
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	c := w.channel()
	defer c.close()
	err := c.tell(ctx, n)
	if err == nil {
		tried.delivered = true
		slog.Info("a sink was told of the state of commits", "sink", w.Name, "told", n.title)
		return
	}
	tried.failures++
	_, tried.retryAt = s.noteFailure(w, tried.failures, err)
}
