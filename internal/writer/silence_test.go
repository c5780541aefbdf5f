package writer_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
	"cairn/internal/writer/watch"
)

const opened, resolved = "finding.opened", "finding.resolved"

type silence struct {
	Since, Until event.Time
	EndedBy      event.SilenceEnding `json:"ended_by"`
}

func (w watched) lastEnded() (s silence) {
	must(w.t, json.Unmarshal(w.Findings(event.Resolved)[0].Evidence, &s))
	return s
}

func TestSilenceOpensOnceAndADuplicateEndsIt(t *testing.T) {
	eachWatched(t, policy(4*time.Minute), func(t *testing.T, w watched) {
		w.hear(event.ViaImport, "h")
		w.serve(5 * time.Minute)
		w.want(watch.Imported)
		w.Send(element("h", "1"))
		w.serve(90 * time.Second)
		w.want(watch.Active)
		w.serve(2 * time.Minute)
		w.want(watch.Quiet)
		w.serve(time.Minute)
		w.want(watch.Silent, opened)

		must(t, w.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: w.Findings(event.Open)[0].ID, By: "admin"}))
		w.hear(event.ViaImport, "h")
		w.Start()
		must(t, w.Writer.Reconsider(t.Context(), w.policy))
		w.serve(5 * time.Minute)
		w.want(watch.Silent, opened, "finding.acknowledged")

		equal(t, "result", w.Send(element("h", "1")), result(0, 1))
		w.want(watch.Active, opened, "finding.acknowledged", resolved)
		equal(t, "evidence", w.lastEnded(), silence{w.Events("sender:h")[1].ReceivedAt, w.Findings(event.Resolved)[0].ChangedAt, event.EndedByDelivery})
	})
}

func TestDowntimeIsNotBlamedOnSenders(t *testing.T) {
	eachWatched(t, policy(30*time.Minute, config.Sender{Name: "late"}), func(t *testing.T, w watched) {
		w.hear(event.ViaHTTP, "h")
		w.serve(29 * time.Minute)
		w.Stop()
		w.Advance(3 * day)
		w.Start()
		// This delivery comes before the first tick, and must not be credited with the downtime.
		w.hear(event.ViaHTTP, "late")
		w.tick()
		w.serve(9 * time.Minute)
		w.want(watch.Quiet)
		w.serve(time.Minute)
		w.want(watch.Silent, opened)
		w.serve(19 * time.Minute)
		equal(t, "before its threshold", w.statuses()["late"], watch.Quiet)
		w.serve(time.Minute)
		equal(t, "at its threshold", w.statuses()["late"], watch.Silent)
	})
}

func TestHeartbeatsAreSignsOfLifeAndNoEvents(t *testing.T) {
	eachWatched(t, policy(0), func(t *testing.T, w watched) {
		var seen []time.Duration
		see := checker(func(_ source.State, a source.Arrival) []source.Report {
			for _, e := range a.Events {
				seen = append(seen, e.Heartbeat)
			}
			return nil
		})
		beat := source.Event{Heartbeat: 2 * time.Minute, Identity: "1", Order: 9}
		equal(t, "alone", w.deliver(event.ViaHTTP, see, beat), result(0, 0))
		equal(t, "beside an event", w.deliver(event.ViaHTTP, see, beat, source.Event{Identity: "1", Order: 9}), result(1, 0))
		equal(t, "what the checker saw", seen, []time.Duration{2 * time.Minute, 2 * time.Minute, 0})
		w.hear(event.ViaHTTP, "h")
		w.deliver(event.ViaImport, see, source.Event{Heartbeat: time.Hour})
		w.serve(9 * time.Minute)
		w.want(watch.Quiet)
		w.serve(time.Minute)
		w.want(watch.Silent, opened)
		w.deliver(event.ViaHTTP, see, source.Event{Heartbeat: 1 << 62})
		w.want(watch.Active, opened, resolved)
		rows, err := w.Reader.Senders(t.Context())
		must(t, err)
		equal(t, "row", []any{int(rows[0].Events), rows[0].Heartbeat}, []any{len(w.Events("source:agents")), watch.MaxHeartbeat})
		equal(t, "events", rows[0].Events, 2)
	})
}

func TestRetireReturnAndReinstate(t *testing.T) {
	eachWatched(t, policy(time.Minute), func(t *testing.T, w watched) {
		d := writer.Decision{SenderKey: host, By: "pat", Note: "sold"}
		equal(t, "an unknown sender", w.Writer.Retire(t.Context(), d), store.ErrNotFound)
		w.hear(event.ViaHTTP, "h")
		w.serve(time.Minute)
		for range 2 {
			must(t, w.Writer.Retire(t.Context(), d))
		}
		w.hear(event.ViaImport, "h")
		w.serve(2 * time.Minute)
		own := []string{opened, "sender.retired", resolved}
		w.want(watch.Retired, own...)
		equal(t, "ending", w.lastEnded().EndedBy, event.EndedByRetirement)
		e := w.Events("type:sender.retired")[0]
		equal(t, "event", []string{e.Actor, e.Target, string(w.Bytes(e))}, []string{"pat", "agents/h", `{"source":"agents","sender":"h","by":"pat","note":"sold"}`})

		w.hear(event.ViaHTTP, "h")
		w.hear(event.ViaHTTP, "h")
		w.want(watch.Returned, append(own, "sender.returned")...)
		w.serve(time.Minute)
		w.hear(event.ViaHTTP, "h")
		own = append(own, "sender.returned", opened, resolved)
		w.want(watch.Returned, own...)
		for range 2 {
			must(t, w.Writer.Reinstate(t.Context(), d))
		}
		w.want(watch.Active, append(own, "sender.reinstated")...)
	})
}

func TestAClosedSenderIsNotSilent(t *testing.T) {
	eachWatched(t, policy(time.Minute), func(t *testing.T, w watched) {
		w.hear(event.ViaHTTP, "h")
		w.serve(time.Minute)
		must(t, w.Writer.Report(t.Context(), host, func(s source.State) []source.Report {
			check.Save(s, check.StandingKey, check.Standing{Closed: true})
			return nil
		}))
		w.serve(2 * time.Minute)
		equal(t, "ending", w.lastEnded().EndedBy, event.EndedByClosing)
		equal(t, "open findings", len(w.Findings(event.Open)), 0)
	})
}

func TestInstancesThatDisagreeDoNotTakeTurns(t *testing.T) {
	eachWatched(t, policy(time.Minute), func(t *testing.T, w watched) {
		w.hear(event.ViaHTTP, "h")
		w.serve(time.Minute)
		other := watched{w.Join(), t, policy(config.Off)}
		for range 3 {
			other.tick()
			w.tick()
		}
		w.want(watch.Silent, opened)
		must(t, other.Writer.Reconsider(t.Context(), other.policy))
		other.serve(time.Minute)
		other.want(watch.Active, opened, resolved)
		equal(t, "ending", w.lastEnded().EndedBy, event.EndedByConfiguration)
	})
}

func TestADeliveryBesideTheTickIsInTime(t *testing.T) {
	eachWatched(t, policy(time.Minute), func(t *testing.T, w watched) {
		w.hear(event.ViaHTTP, "h")
		w.serve(50 * time.Second)
		w.Advance(20 * time.Second)
		// The checker holds one commit until the tick and the delivery wait for the next.
		done := make(chan error, 2)
		batch := w.Batch(element("h", "1"))
		must(t, w.Writer.Report(t.Context(), host, func(source.State) []source.Report {
			go func() { done <- w.Writer.Tick(t.Context(), w.policy, nil) }()
			w.Writer.AwaitQueued(1)
			go func() { _, err := w.Writer.Submit(t.Context(), batch); done <- err }()
			w.Writer.AwaitQueued(2)
			return nil
		}))
		must(t, <-done)
		must(t, <-done)
		w.want(watch.Active)
	})
}

func fleet(n int) (elements []string) {
	for i := range n {
		elements = append(elements, element(fmt.Sprint("h", i), "1"))
	}
	return elements
}

func TestOneTickFindsAWholeFleet(t *testing.T) {
	eachWatched(t, policy(time.Minute), func(t *testing.T, w watched) {
		w.Send(fleet(1100)...)
		w.serve(time.Minute)
		equal(t, "open findings", len(w.Findings(event.Open)), 1100)
	})
}

func TestRefusalsAreCountedOnceWhateverFails(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		f, other := inject(tr), tr.Join()
		var here, there watch.Refusals
		flush := func(tr *trailtest.Trail, r *watch.Refusals) error {
			return r.Flush(func(counts []store.Refusals) error { return tr.Writer.Tick(t.Context(), policy(0), counts) })
		}
		var sent, failed int64
		for _, stored := range []bool{false, true} {
			for n := 2; n < 16; n++ {
				there.Add("agents", "192.0.2.1", "first")
				must(t, flush(other, &there))
				here.Add("agents", "192.0.2.2", "second\x00")
				sent += 2
				f.failAt(n, stored)
				if flush(tr, &here) != nil {
					failed++
				}
				f.failAt(0, false)
				total, err := here.Total(func() (map[string]store.Refusals, error) { return tr.Reader.Refusals(t.Context()) })
				must(t, err)
				equal(t, "with what is held", total["agents"].Count, sent)
				must(t, flush(tr, &here))
			}
		}
		got, err := other.Reader.Refusals(t.Context())
		must(t, err)
		equal(t, "stored", got["agents"], store.Refusals{
			Source: "agents", Count: sent, LastAt: got["agents"].LastAt, LastReason: "second\ufffd", LastPeer: "192.0.2.2",
		})
		equal(t, "some flushes failed", failed > 0, true)
	})
}

// BenchmarkTick has 10,000 senders that are all past the shortest threshold but
// not their own, so that each is looked at.
func BenchmarkTick(b *testing.B) {
	for _, backend := range trailtest.Backends {
		b.Run(backend.Name, func(b *testing.B) {
			tr, p := trailtest.Open(b, backend.New(b)), policy(0)
			tr.Send(fleet(10_000)...)
			tr.AddUptime(time.Hour)
			for b.Loop() {
				must(b, tr.Writer.Tick(b.Context(), p, nil))
			}
		})
	}
}
