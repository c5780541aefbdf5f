package writer_test

import (
	"slices"
	"testing"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
	"cairn/internal/writer/watch"
)

// watched is a trail under a policy for the source agents.
type watched struct {
	*trailtest.Trail
	t      *testing.T
	policy *watch.Policy
}

func policy(silentAfter time.Duration, expected ...config.Sender) *watch.Policy {
	return watch.NewPolicy([]config.Source{{Name: "agents", SilentAfter: silentAfter, Senders: expected}})
}

func eachWatched(t *testing.T, p *watch.Policy, test func(*testing.T, watched)) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		w := watched{tr, t, p}
		w.tick()
		test(t, w)
		tr.MustVerify()
	})
}

func (w watched) tick() {
	w.t.Helper()
	must(w.t, w.Writer.Tick(w.t.Context(), w.policy, nil))
}

// serve lets time pass with Cairn up.
func (w watched) serve(d time.Duration) {
	w.t.Helper()
	for ; d > 0; d -= 2 * w.policy.Interval() {
		w.Advance(min(d, 2*w.policy.Interval()))
		w.tick()
	}
}

// deliver sends events that have no bytes, from the sender h unless they say otherwise.
func (w watched) deliver(via event.Via, c source.Checker, events ...source.Event) writer.Result {
	w.t.Helper()
	for i := range events {
		if events[i].Sender == "" {
			events[i].Sender = host.Sender
		}
	}
	return w.Submit(w.Writer.Prepare(&event.Delivery{Source: "agents", Via: via}, events, c))
}

// hear sends the same event each time.
func (w watched) hear(via event.Via, sender string) {
	w.t.Helper()
	w.deliver(via, check.All{}, source.Event{Event: event.Event{Sender: sender}, Identity: "1"})
}

func (w watched) statuses() map[string]watch.Status {
	w.t.Helper()
	clock, err := w.Reader.UptimeClock(w.t.Context())
	must(w.t, err)
	rows, err := w.Reader.Senders(w.t.Context())
	must(w.t, err)
	statuses := map[string]watch.Status{}
	for _, s := range w.policy.Senders(rows, nil, clock) {
		statuses[s.Sender.Sender] = s.Status
	}
	return statuses
}

// want checks the status of h, and the types of Cairn's own events, apart from its outages.
func (w watched) want(status watch.Status, own ...string) {
	w.t.Helper()
	got := column(w.Trail, "source:cairn NOT type:outage NOT text:\"outage *\"", func(e event.Event) string { return e.Type })
	if now := w.statuses()[host.Sender]; now != status || !slices.Equal(got, own) {
		w.t.Fatalf("got %s and %q, want %s and %q", now, got, status, own)
	}
}
