package syslogd

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"sync"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/syslog"
)

// saveEvery is how soon a loss is on disk, where it outlasts a crash.
const saveEvery = time.Second

// losses counts in memory, since the disk and the database may be what failed.
type losses struct {
	// run names this process's count, which only grows.
	run string
	// unreported has the counts of earlier runs too. It belongs to reportLosses.
	unreported map[string]syslog.Losses

	mu    sync.Mutex
	count syslog.Losses
	fresh bool
}

func newLosses(unreported map[string]syslog.Losses) losses {
	return losses{run: rand.Text(), unreported: unreported, count: syslog.Losses{}}
}

func (f *feed) lose(cause event.LossCause, n int64, peer string) {
	f.series.lost.WithLabelValues(string(cause)).Add(float64(n))
	now, l := event.At(time.Now()), &f.losses
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.count[cause].Count == 0 {
		slog.Warn("syslog was lost; the source's finding will say how much", "source", f.name, "cause", cause, "peer", peer)
	}
	l.count.Add(cause, event.Loss{Count: n, First: now, Last: now, Peer: peer})
	l.fresh = true
}

// reportLosses keeps the source's finding up to date. Each change of a finding is
// an event, so a stranger must not be able to cause many.
func (f *feed) reportLosses(ctx context.Context) {
	var reportedAt time.Time
	for {
		f.saveLosses()
		if len(f.losses.unreported) > 0 && time.Since(reportedAt) >= cmp.Or(f.options.ReportEvery, time.Minute) {
			// An outage must not keep newer losses off the disk.
			attempt, cancel := context.WithTimeout(ctx, 5*time.Second)
			if f.report(attempt) {
				reportedAt = time.Now()
			}
			cancel()
		}
		select {
		case <-time.After(saveEvery):
		case <-f.filled:
			f.saveLosses()
			f.report(ctx)
			return
		}
	}
}

func (f *feed) saveLosses() {
	l := &f.losses
	l.mu.Lock()
	count, fresh := maps.Clone(l.count), l.fresh
	l.fresh = false
	l.mu.Unlock()
	if !fresh {
		return
	}
	l.unreported[l.run] = count
	if f.spool.putLosses(l.run, count) != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.fresh = true
	}
}

func (f *feed) report(ctx context.Context) (done bool) {
	for run, count := range f.losses.unreported {
		err := f.options.Writer.Report(ctx, event.SenderKey{Source: f.name}, func(s source.State) []source.Report { return count.Report(s, run) })
		if err != nil {
			return false
		}
		delete(f.losses.unreported, run)
		_ = f.spool.removeLosses(run) // To report them again would change nothing.
	}
	return true
}
