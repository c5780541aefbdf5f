package sink

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

const agents = `q = "source:agents"`

func TestInstancesSendEachEventInOrderOneBatchAtATime(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		rc, random := receive(t), rand.New(rand.NewPCG(1, 2))
		var inFlight atomic.Int32
		rc.answerWith(func(http.ResponseWriter, *http.Request, []byte) int {
			if inFlight.Add(1) > 1 {
				t.Error("two batches are in flight")
			}
			defer inFlight.Add(-1)
			time.Sleep(time.Millisecond)
			return []int{204, 204, 500, 302}[random.IntN(4)]
		})
		trails := []*trailtest.Trail{tr, tr.Join()}
		run := func(i int) instance {
			return start(t, trails[i], configure(t, "webhook", rc.URL, agents, "batch_size = 7"))
		}
		both := []instance{run(0), run(1)}
		for round := range 6 {
			trails[round%2].Send(trailtest.Jobs("a", round*50, round*50+49)...)
			await(t, "some progress", func() bool { return len(rc.events(t)) > round*50 })
			both[round%2].stop()
			both[round%2] = run(round % 2)
		}
		both[0].awaitCaughtUp()
		events := rc.events(t)
		for i, e := range events {
			if e.ID != strconv.Itoa(i) || e.Raw != trailtest.Jobs("a", i, i)[0] {
				t.Fatalf("event %d is %+v", i, e)
			}
		}
		if len(events) != 300 {
			t.Errorf("%d events arrived", len(events))
		}
		tr.MustVerify()
	})
}

func TestADeadInstancesLeaseIsWaitedOut(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("a", 1, 3)...)
		_, err := tr.Writer.EditSink(t.Context(), "out", func(row *store.Sink, m writer.Moment) error {
			*row = store.Sink{Name: "out", Next: 1, Holder: "dead", HeldUntil: m.Now.Add(2 * time.Minute)}
			return nil
		})
		must(t, err)
		rc := receive(t)
		setup := configure(t, "webhook", rc.URL, agents)
		idle := start(t, tr, setup)
		idle.stop()
		r := newRunner(idle.Set, setup.ways[0])
		if _, err := r.step(t.Context()); err != nil || r.held || rc.ids(t) != "" || idle.status().Lag == 0 {
			t.Fatalf("it did not wait: %v, %+v", err, idle.status())
		}
		tr.Advance(2 * time.Minute)
		start(t, tr, setup).awaitCaughtUp()
		if got := rc.ids(t); got != "2 3" {
			t.Errorf("got %s", got)
		}
	})
}

func TestMovingACursorIsRecordedAndEndsARetry(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("a", 1, 2)...)
		rc := receive(t)
		rc.answerWith(func(http.ResponseWriter, *http.Request, []byte) int { return 400 })
		s := start(t, tr, configure(t, "webhook", rc.URL, agents, `start = "now"`))
		tr.Send(trailtest.Jobs("a", 3, 3)...)
		s.awaitFailure("http_400")

		other := start(t, tr.Join(), configure(t, "webhook", rc.URL, agents))
		must(t, other.Move(t.Context(), "out", Now, "pat", "poison"))
		await(t, "the cursor to reach the end", func() bool { return s.status().Lag == 0 })
		if status := s.status(); status.Status != failing || status.LastSuccessAt != 0 {
			t.Errorf("skipping what failed passed for a success: %+v", status)
		}
		rc.answerWith(nil)
		tr.Send(trailtest.Jobs("a", 4, 4)...)
		s.awaitCaughtUp()
		must(t, s.Move(t.Context(), "out", 1, "pat", ""))
		s.awaitCaughtUp()
		if got := rc.ids(t); got != "4 2 3 4" {
			t.Errorf("got %s", got)
		}
		if moves := tr.Events(`type:sink.moved actor:pat " to 4: poison"`); len(moves) != 1 || len(tr.Events("type:sink.added")) != 1 {
			t.Errorf("the trail has %+v", tr.Events("source:cairn"))
		}
		for want, err := range map[error]error{
			ErrPastEnd: s.Move(t.Context(), "out", 1000, "", ""), ErrUnknown: s.Move(t.Context(), "in", 0, "", ""), ErrNoSummary: s.Summarise(t.Context(), "out"),
		} {
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	})
}

func TestALongBacklogWithFewMatchesIsSentWhole(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("a", 1, 4500)...)
		rc := receive(t)
		start(t, tr, configure(t, "webhook", rc.URL, `q = "json.id:*000 OR id:4500"`)).awaitCaughtUp()
		if got := rc.ids(t); got != "1000 2000 3000 4000 4500" {
			t.Errorf("got %s", got)
		}
	})
}

func TestASinkGetsPastADamagedSegment(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("a", 1, 3)...)
		tr.Seal()
		tr.Tamper("delete from segment_chunk")
		tr.Send(trailtest.Jobs("a", 4, 5)...)
		tr.Seal()
		tr.Start()
		tr.Send(trailtest.Jobs("a", 6, 6)...)
		rc := receive(t)
		start(t, tr, configure(t, "webhook", rc.URL, `q = "source:agents"`)).awaitCaughtUp()
		if got := rc.ids(t); got != "4 5 6" {
			t.Errorf("got %s", got)
		}
	})
}

func TestBackoff(t *testing.T) {
	for failures, full := range map[int]time.Duration{1: time.Second, 2: 2 * time.Second, 9: 256 * time.Second, 10: 5 * time.Minute, 1000: 5 * time.Minute} {
		seen := map[time.Duration]bool{}
		for range 100 {
			pause := usualPace.retries().Pause(failures, 0)
			seen[pause] = true
			if pause > full || pause < full*3/4 {
				t.Fatalf("after %d failures it waits %v", failures, pause)
			}
		}
		if len(seen) < 2 {
			t.Errorf("after %d failures there is no jitter", failures)
		}
	}
}

func TestASinkWithNothingToSendShowsNoSuccess(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("a", 1, 3)...)
		s := start(t, tr, configure(t, "webhook", receive(t).URL, `q = "sender:b"`))
		s.awaitCaughtUp()
		if status := s.status(); status.Status != untried || status.LastSuccessAt != 0 {
			t.Errorf("before any match: %+v", status)
		}
		tr.Send(trailtest.Jobs("b", 1, 1)...)
		s.awaitCaughtUp()
		reached := s.status().LastSuccessAt
		tr.Send(trailtest.Jobs("a", 4, 4)...)
		s.awaitCaughtUp()
		if status := s.status(); status.Status != healthy || reached == 0 || status.LastSuccessAt != reached {
			t.Errorf("the receiver was reached at %v, and the status is %+v", reached, status)
		}
	})
}

func TestStatus(t *testing.T) {
	now := event.At(time.Now())
	ago := func(seconds time.Duration) event.Time { return now.Add(-seconds * time.Second) }
	for _, c := range []struct {
		row          store.Sink
		waitingSince event.Time
		digest       time.Duration
		want         string
	}{
		{store.Sink{Next: 10}, 0, 0, untried},
		{store.Sink{Next: 5}, ago(29), 0, untried},
		{store.Sink{Next: 5}, ago(31), 0, lagging},
		{store.Sink{Next: 5}, 0, 0, lagging},
		{store.Sink{Next: 10, LastSuccessAt: ago(9000)}, 0, 0, healthy},
		{store.Sink{Next: 5, LastSuccessAt: ago(9000)}, ago(29), 0, healthy},
		{store.Sink{Next: 5, LastSuccessAt: ago(29)}, ago(9000), 0, healthy},
		{store.Sink{Next: 5, LastSuccessAt: ago(31)}, ago(9000), 0, lagging},
		{store.Sink{Next: 5, LastSuccessAt: ago(89)}, ago(89), time.Minute, healthy},
		{store.Sink{Next: 5, LastSuccessAt: ago(91)}, ago(91), time.Minute, lagging},
		{store.Sink{Next: 10, LastErrorAt: now - 1}, 0, 0, failing},
		{store.Sink{Next: 10, LastSuccessAt: now - 2, LastErrorAt: now - 1}, 0, 0, failing},
		{store.Sink{Next: 10, LastSuccessAt: now - 1, LastErrorAt: now - 2}, 0, 0, healthy},
	} {
		got := statusOf(&way{Sink: config.Sink{Digest: c.digest}}, c.row, 10, c.waitingSince, now)
		if got.Status != c.want || got.Lag+*got.LastSeq != 9 {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
