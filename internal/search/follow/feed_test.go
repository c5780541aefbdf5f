package follow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cairn/internal/query"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func start(t *testing.T, trail search.Trail) *Feed {
	f, done := NewFeed(trail), make(chan struct{})
	go func() { f.Run(t.Context()); close(done) }()
	t.Cleanup(func() { <-done })
	return f
}

// hear reads until the cursor reaches end, and returns the positions that matched.
func hear(t *testing.T, l *Listener, q string, end int64) (positions []int64) {
	parsed, err := query.Parse(q)
	for err == nil && l.Next < end {
		before := l.Next
		matches, failed := l.Read(t.Context(), parsed, time.Minute)
		if err = failed; err == nil && l.Next == before {
			err = errors.New("nothing came")
		}
		for _, m := range matches {
			positions = append(positions, m.Position)
		}
	}
	if err != nil {
		t.Error(err)
	}
	return positions
}

func span(from, end int64) (positions []int64) {
	for ; from < end; from++ {
		positions = append(positions, from)
	}
	return positions
}

func TestEveryStartHasNoHoleAndNoRepeat(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("a", 1, 2500)...)
		f, other := start(t, tr.Reader), tr.Join()
		var listening sync.WaitGroup
		for _, from := range []int64{0, 1999, 2499, 2500, 2555} {
			listening.Go(func() {
				l := f.Listen(from)
				defer l.Close()
				if got := hear(t, l, "", 2600); !slices.Equal(got, span(from, 2600)) {
					t.Errorf("from %d: got %d events", from, len(got))
				}
			})
		}
		for n := 2501; n <= 2600; n += 10 {
			other.Send(trailtest.Jobs("a", n, n+9)...)
		}
		listening.Wait()
	})
}

func TestAThousandListenersShareEachRead(t *testing.T) {
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	f := start(t, tr.Reader)
	first := f.Listen(0)
	defer first.Close()
	tr.Send(trailtest.Jobs("a", 1, 1)...)
	hear(t, first, "", 1)
	tr.Send(trailtest.Jobs("a", 2, 9)...)
	hear(t, first, "json.id:5", 9)

	// With the rows gone, only what the feed holds can answer.
	tr.Tamper("delete from audit_event")
	tr.Tamper("delete from delivery")
	var heard atomic.Int64
	var listening sync.WaitGroup
	for n := range 1000 {
		listening.Go(func() {
			l := f.Listen(1)
			defer l.Close()
			heard.Add(int64(len(hear(t, l, fmt.Sprint("json.id:", 2+n%8), 9))))
		})
	}
	listening.Wait()
	if heard.Load() != 1000 {
		t.Errorf("heard %d", heard.Load())
	}
}

func TestASlowListenerHoldsUpNobodyAndLosesNothing(t *testing.T) {
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	f := start(t, tr.Reader)
	slow, quick := f.Listen(0), f.Listen(0)
	defer slow.Close()
	defer quick.Close()
	for n := range 24 {
		tr.Send(trailtest.Element("a", fmt.Sprint(n), strings.Repeat("x", 1<<20)))
	}
	hear(t, quick, "", 24)
	f.mu.Lock()
	if len(f.recent) > 0 && f.recent[0].from < 8 {
		t.Errorf("the feed still holds position %d", f.recent[0].from)
	}
	f.mu.Unlock()
	if got := hear(t, slow, "", 24); !slices.Equal(got, span(0, 24)) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyAListenerCausesAQuery(t *testing.T) {
	// Any query would dereference the nil reader.
	ctx, cancel := context.WithTimeout(t.Context(), 2*pollInterval)
	defer cancel()
	f := NewFeed(nil)
	f.Run(ctx)
	if _, err := f.Listen(0).Read(t.Context(), &query.Query{}, time.Minute); !errors.Is(err, ErrStopped) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedPollIsAnErrorNotSilence(t *testing.T) {
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	trailtest.Must(t, tr.Reader.Close())
	l := start(t, tr.Reader).Listen(0)
	defer l.Close()
	if _, err := l.Read(t.Context(), &query.Query{}, time.Minute); err == nil {
		t.Error("a closed database was quiet")
	}
}

func TestNoListenerHearsAnEventAfterItsRedaction(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	f := NewFeed(tr.Reader)
	f.poll(t.Context(), unknownEnd)
	early := f.Listen(0)
	tr.Send(trailtest.Element("a", "1", "hunter2"))
	f.poll(t.Context(), 0)
	_, err := tr.Redact(t.Context(), redact.Request{Position: 0, By: "pat", Reason: "a password"})
	trailtest.Must(t, err)
	late := f.Listen(0)
	if r, err := late.await(t.Context(), 0); r != nil || err != nil {
		t.Errorf("before the next poll, a new listener got %+v, %v", r, err)
	}
	f.poll(t.Context(), 1)
	for _, l := range []*Listener{early, late} {
		if got := hear(t, l, "hunter2", 1); got != nil {
			t.Errorf("a listener heard %v", got)
		}
	}
}

func TestAListenerGetsPastDamage(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(trailtest.Jobs("a", 1, 3)...)
	tr.Seal()
	tr.Tamper("delete from segment_chunk")
	tr.Start()
	from, err := tr.Reader.End(t.Context())
	trailtest.Must(t, err)
	tr.Send(trailtest.Element("a", "4", "job"), trailtest.Element("b", "5", "job"))
	tr.Tamper("update delivery set body = $1 where position = $2", []byte("junk"), from)
	tr.Send(trailtest.Element("a", "6", "job"), trailtest.Element("a", "7", "ls"))

	l := start(t, tr.Reader).Listen(0)
	defer l.Close()
	// Of the two events with damaged bytes, the columns allow the first.
	if got := hear(t, l, "sender:a raw:job", from+4); !slices.Equal(got, []int64{from, from + 2}) {
		t.Errorf("heard %v, after the segment that ends before %d", got, from)
	}
}
