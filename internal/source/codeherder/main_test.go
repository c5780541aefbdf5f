package codeherder

import (
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/words"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(pgtest.Main(m))
}

var (
	start = time.Date(2025, 1, 6, 9, 0, 0, 0, time.UTC)
	herd  = event.SenderKey{Source: "herd", Sender: "herd"}
)

type (
	sent = sample.HerdDelivery
	// failer is a *testing.T, a *testing.B or a *rapid.T.
	failer interface {
		Helper()
		Fatalf(string, ...any)
	}
)

func quarters(h *sample.CodeHerder, n, events int) (all []sent) {
	for range n {
		all = append(all, h.QuarterHour(events)...)
	}
	return all
}

func without(all []sent, gone ...sent) []sent {
	return slices.DeleteFunc(slices.Clone(all), func(d sent) bool {
		return slices.ContainsFunc(gone, func(g sent) bool { return g.ID == d.ID })
	})
}

func read(t failer, d sent) source.Event {
	t.Helper()
	e, err := ReadBody(herd.Sender, d.ID, d.Body)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return e
}

// A receiver runs the checker over a map.
type receiver struct {
	t       failer
	checker Checker
	now     time.Time
	state   check.Memory
	open    map[event.FindingKind]source.Report
	// alarms counts the findings that were ever opened or changed.
	alarms int
}

func newReceiver(t failer) *receiver {
	return &receiver{t: t, now: start.AddDate(0, 1, 0), state: check.Memory{}, open: map[event.FindingKind]source.Report{}}
}

func (r *receiver) arrival(via event.Via, events ...source.Event) source.Arrival {
	a := source.Arrival{SenderKey: herd, Via: via, At: event.At(r.now)}
	for i := range events {
		a.Events = append(a.Events, source.Arrived{Event: &events[i]})
	}
	return a
}

func (r *receiver) arrive(via event.Via, events ...source.Event) {
	for _, report := range r.checker.Check(r.state, r.arrival(via, events...)) {
		r.open[report.Kind] = report
		if report.Over {
			delete(r.open, report.Kind)
		} else {
			r.alarms++
		}
	}
}

func (r *receiver) deliver(all ...sent) *receiver {
	for _, d := range all {
		r.arrive(event.ViaHTTP, read(r.t, d))
	}
	return r
}

func (r *receiver) load(all ...sent) *receiver {
	var events []source.Event
	for _, d := range all {
		events = append(events, read(r.t, d))
	}
	r.arrive(event.ViaImport, events...)
	r.arrive(event.ViaImport)
	return r
}

func (r *receiver) loadFinal(d sample.HerdDigest) *receiver {
	r.t.Helper()
	finals, _, err := Finals(sample.HerdDeletions("Research", "owner@example.com", start, d))
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	e, _ := finals[0].Event(herd.Sender)
	r.arrive(event.ViaImport, e)
	r.arrive(event.ViaImport)
	return r
}

func (r *receiver) standing() check.Standing {
	return check.Load[check.Standing](r.state, check.StandingKey)
}

// findings gives each open finding's words and evidence.
func (r *receiver) findings() wants {
	found := wants{}
	for kind, report := range r.open {
		evidence, _ := json.Marshal(report.Fact.Evidence())
		found[kind] = words.Finding(report.Fact) + " " + string(evidence)
	}
	return found
}

// wants gives a part of the text of each finding that should be open.
type wants map[event.FindingKind]string

func (w wants) compare(t failer, found wants) {
	t.Helper()
	if !maps.EqualFunc(found, w, strings.Contains) {
		t.Fatalf("got the findings %q, want %q", found, w)
	}
}

func (r *receiver) want(w wants) *receiver {
	r.t.Helper()
	w.compare(r.t, r.findings())
	if s := r.standing(); s.Whole != (len(w) == 0) {
		r.t.Fatalf("the standing %+v disagrees with the findings %q", s, w)
	}
	return r
}

func (r *receiver) says(summary string) *receiver {
	r.t.Helper()
	if got := r.standing().Summary; !strings.Contains(got, summary) {
		r.t.Fatalf("the standing is %q, want %q in it", got, summary)
	}
	return r
}
