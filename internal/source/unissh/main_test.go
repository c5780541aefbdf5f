package unissh_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/source/unissh"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/words"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var seqs = regexp.MustCompile(`: seq ([^.]+)\.`)

type entry = sample.UniSSHEntry

func server(entries int) *sample.UniSSH {
	u := &sample.UniSSH{Instance: "aW5z+/8=", Now: time.Unix(1767607200, 0)}
	record(u, entries, "login")
	return u
}

func record(u *sample.UniSSH, entries int, event string) {
	for range entries {
		u.Record(event, "bob")
	}
}

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func read(t fataler, body []byte) []source.Event {
	t.Helper()
	events, err := unissh.Kind{}.Read(&event.Delivery{Body: body}, 1<<20)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return events
}

// A receiver is the checker over a map, with the findings that it has reported.
type receiver struct {
	t     fataler
	state check.Memory
	next  int64
	live  map[event.FindingKind]source.Report
	// said holds every report, in order.
	said []source.Report
}

func newReceiver(t fataler) *receiver {
	return &receiver{t: t, state: check.Memory{}, live: map[event.FindingKind]source.Report{}}
}

func (r *receiver) send(batches ...[]entry) *receiver {
	for _, batch := range batches {
		r.post((&sample.UniSSH{}).Batch(batch...))
	}
	return r
}

func (r *receiver) post(body []byte) *receiver {
	a := source.Arrival{Via: event.ViaHTTP}
	for _, e := range read(r.t, body) {
		a.Events = append(a.Events, source.Arrived{Event: &e, StoredAt: r.next})
		r.next++
	}
	for _, report := range (unissh.Checker{Quote: true}).Check(r.state, a) {
		r.said, r.live[report.Kind] = append(r.said, report), report
		if report.Over {
			delete(r.live, report.Kind)
		}
	}
	return r
}

// findings gives, for each live finding, the seqs that it is about.
type findings = map[event.FindingKind]string

func (r *receiver) want(want findings) {
	r.t.Helper()
	got := findings{}
	for kind, report := range r.live {
		got[kind] = seqs.FindStringSubmatch(words.Finding(report.Fact))[1]
	}
	if !maps.Equal(got, want) {
		r.t.Fatalf("got the findings %v, want %v", got, want)
	}
}

func (r *receiver) standing() check.Standing {
	return check.Load[check.Standing](r.state, check.StandingKey)
}

func edited(e entry, edit func(*entry)) []entry {
	e.Hash = slices.Clone(e.Hash)
	edit(&e)
	return []entry{e}
}
