package readlog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/auth"
	"cairn/internal/writer"
)

// A rig is a running log on a fake clock, with a trail that can be taken down.
type rig struct {
	*Log
	down    atomic.Bool
	metrics *prometheus.Registry
	mu      sync.Mutex
	stored  []body
	bytes   int
}

func run(t *testing.T, test func(*testing.T, *rig)) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	synctest.Test(t, func(t *testing.T) {
		r := &rig{metrics: prometheus.NewRegistry()}
		r.Log = New(func(_ context.Context, events []writer.Own) error {
			if r.down.Load() {
				return errors.New("down")
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			for _, e := range events {
				var b body
				if err := json.Unmarshal(e.JSON, &b); err != nil {
					t.Error(err)
				}
				r.stored, r.bytes = append(r.stored, b), r.bytes+len(e.JSON)
			}
			return nil
		}, r.metrics)
		go r.Run(t.Context())
		test(t, r)
	})
}

// after lets time pass, and returns what is then stored.
func (r *rig) after(d time.Duration) []body {
	time.Sleep(d)
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stored
}

func act(kind Type, name, q string) Act {
	return Act{Type: kind, Caller: auth.Caller{Name: name}, Question: Question{Q: q}}
}

func TestRepeatsAreOneEventForAWhile(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		for range 3 {
			for _, a := range []Act{act(Search, "a", "x"), act(Search, "b", "x"), act(Search, "a", "y"), act(Tail, "a", "x"), act(Export, "a", "x")} {
				r.Add(a)
			}
			time.Sleep(2 * time.Minute)
		}
		if n := len(r.after(0)); n != 4+3 {
			t.Errorf("%d events", n)
		}
		r.Add(act(Search, "a", "x"))
		if n := len(r.after(time.Second)); n != 8 {
			t.Errorf("%d events; constant refreshing must be recorded again", n)
		}
	})
}

func TestStrangersAddLittleAndAreAllCounted(t *testing.T) {
	run(t, func(t *testing.T, r *rig) {
		for i := range 3600 {
			r.Refuse(Failure{IP: fmt.Sprint("2001:db8::", i), Reason: "unknown"})
			time.Sleep(time.Second)
		}
		stored, total := r.after(failurePeriod), 0
		for _, b := range stored {
			total += b.Count
		}
		if total != 3600 || len(stored) != 4*(singleEvents+1) || r.bytes > 20<<10 {
			t.Errorf("%d events of %d bytes count %d failures", len(stored), r.bytes, total)
		}
	})
}

func TestAnOutageLosesNothingUncounted(t *testing.T) {
	for q, kept := range map[string]int{"x": maxWaiting, strings.Repeat("x", 1<<20): 16} {
		run(t, func(t *testing.T, r *rig) {
			r.down.Store(true)
			for range kept + 6 {
				r.Add(act(Export, "a", q))
			}
			r.Add(act(Search, "a", "lost at first"))
			time.Sleep(time.Second)
			r.down.Store(false)
			stored := r.after(time.Minute)
			if last := stored[len(stored)-1]; len(stored) != kept+1 || last.Type != "read.dropped" || last.Count != 7 {
				t.Errorf("%d events, ending with %s of %d", len(stored), last.Type, last.Count)
			}
			if series, _ := r.metrics.Gather(); series[1].GetMetric()[0].GetCounter().GetValue() != 7 {
				t.Errorf("the metric is %v", series[1])
			}
			r.Add(act(Search, "a", "lost at first"))
			if len(r.after(time.Second)) != kept+2 {
				t.Error("a lost record stood for its repeat")
			}
		})
	}
}

func TestFlushSaysWhatItCouldNotStore(t *testing.T) {
	l := New(func(context.Context, []writer.Own) error { return errors.New("down") }, nil)
	l.Refuse(Failure{})
	l.Refuse(Failure{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := l.Flush(ctx); err == nil || !strings.HasPrefix(err.Error(), "2 records") {
		t.Errorf("got %v", err)
	}
}
