package writer_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

var errInjected = errors.New("injected")

// faulty fails one step of a commit: a call of the back end, or a shared statement.
type faulty struct {
	store.Backend
	left   atomic.Int64
	stored atomic.Bool
}

func inject(tr *trailtest.Trail) *faulty {
	f := &faulty{}
	tr.Wrap = func(b store.Backend) store.Backend { f.Backend = b; return f }
	tr.Start()
	return f
}

// failAt fails the nth step from now, after it has taken effect if stored is set.
func (f *faulty) failAt(n int, stored bool) { f.left.Store(int64(n)); f.stored.Store(stored) }

func (f *faulty) step(do func() error) error {
	if f.left.Add(-1) != 0 {
		return do()
	}
	if f.stored.Load() {
		return errors.Join(do(), errInjected)
	}
	return errInjected
}

func (f *faulty) Placeholder(n int) string {
	if n == 1 && f.left.Add(-1) == 0 {
		return "not SQL at all"
	}
	return f.Backend.Placeholder(n)
}

func (f *faulty) Lock(ctx context.Context, conn *sql.Conn) (now event.Time, err error) {
	err = f.step(func() error { now, err = f.Backend.Lock(ctx, conn); return err })
	return now, err
}

func (f *faulty) Insert(ctx context.Context, conn *sql.Conn, table string, columns []string, n int, row func([]any, int) []any) error {
	return f.step(func() error { return f.Backend.Insert(ctx, conn, table, columns, n, row) })
}

func (f *faulty) MakeMonth(ctx context.Context, conn *sql.Conn, m event.Month) error {
	return f.step(func() error { return f.Backend.MakeMonth(ctx, conn, m) })
}

func (f *faulty) Commit(ctx context.Context, conn *sql.Conn) error {
	return f.step(func() error { return f.Backend.Commit(ctx, conn) })
}

func TestEveryStepFailsTwice(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		f, unknown := inject(tr), 0
		for _, stored := range []bool{false, true} {
			for n, reached := 1, true; reached; n++ {
				// The first steps open a month. Later ones would only add partitions.
				if n <= 4 {
					must(t, tr.Store.PrepareMonths(t.Context()))
					tr.Advance(32 * day)
				}
				sender := fmt.Sprint(stored, "-", n)
				batch := tr.Batch(element(sender, "1", "one"), element(sender, "1", "other"), timed(sender, "2", "bad", ""))
				f.failAt(n, stored)
				got, err := tr.Writer.Submit(t.Context(), batch)
				reached = f.left.Swap(0) <= 0
				want := result(3, 0)
				if errors.Is(err, store.ErrUnknownOutcome) {
					unknown++
					if stored {
						want = result(0, 3)
					}
					got, err = tr.Writer.Submit(t.Context(), batch)
				}
				must(t, err)
				equal(t, sender, got, want)
				equal(t, sender+": events", len(tr.Events("sender:"+sender)), 3)
				finding := tr.Findings(event.Open)[0]
				equal(t, sender+": one conflict", finding.Sender == sender && strings.HasPrefix(finding.Detail, "1 event"), true)
				pinIsHead(t, tr)
			}
		}
		equal(t, "unknown outcomes", unknown, 2)
		senders, err := tr.Reader.Senders(t.Context())
		must(t, err)
		for _, s := range senders {
			equal(t, s.Sender+": counted", s.Events, 3)
		}
		tr.MustVerify()
	})
}

func TestStartedCommitOutlivesItsCaller(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		ctx, cancel := context.WithCancel(t.Context())
		resume := make(chan struct{})
		_, started := tr.Writer.Submit(ctx, checked(tr, func(source.State, source.Arrival) []source.Report {
			cancel()
			<-resume
			return nil
		}, element("h", "started")))
		_, waiting := tr.Writer.Submit(ctx, tr.Batch(element("h", "waiting")))
		close(resume)
		equal(t, "both gave up", errors.Is(started, context.Canceled) && errors.Is(waiting, context.Canceled), true)
		tr.Writer.Close()
		equal(t, "ids", ids(tr), []string{"started"})
		equal(t, "after Close", tr.Writer.Ping(t.Context()), writer.ErrClosed)
		pinIsHead(t, tr)
	})
}
