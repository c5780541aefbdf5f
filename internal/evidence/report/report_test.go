package report_test

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/evidence/report"
	"cairn/internal/retention"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/source/corvo"
	"cairn/internal/source/kinds"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify/selfcheck"
	"cairn/internal/writer"
	"cairn/internal/writer/watch"
)

func TestMain(m *testing.M) { trailtest.Main(m) }

const day = 24 * time.Hour

var (
	must   = trailtest.Must
	policy = watch.NewPolicy([]config.Source{{Name: "agents", SilentAfter: time.Minute}})
)

type rig struct {
	*trailtest.Trail
	t      testing.TB
	search search.Options
}

// open starts a trail at the next noon, so that no test straddles midnight.
func open(t testing.TB, backend int) rig {
	now := time.Now()
	return rig{Trail: trailtest.OpenAt(t, trailtest.Backends[backend].New(t), now.Truncate(day).Add(36*time.Hour).Sub(now)), t: t}
}

func each(t *testing.T, test func(*testing.T, rig)) {
	t.Parallel()
	for i, backend := range trailtest.Backends {
		t.Run(backend.Name, func(t *testing.T) { test(t, open(t, i)) })
	}
}

func (r rig) deliver(name string, via event.Via, header http.Header, body []byte) {
	kind, err := kinds.For(config.Source{Name: name, Kind: name})
	must(r.t, err)
	r.Submit(r.Prepare(kind, &event.Delivery{Source: name, Kind: name, Via: via, Headers: kind.Headers(header), Body: body}))
}

// agent returns what makes the next n events of a host's agent into a body.
func agent(host string) func(n int) []string {
	b := corvo.Batch{Stream: "s", First: 1, HeartbeatSeconds: 60}
	return func(n int) []string {
		body := []string{string(b.Element(host))}
		for _, element := range trailtest.Jobs(host, int(b.First)+100, int(b.First)+99+n) {
			body, b.First, b.Prev = append(body, element), b.First+1, corvo.Chain(b.Prev, []byte(element))
		}
		return body
	}
}

// report takes zero for an end that is not given.
func (r rig) report(from, to event.Time) *report.Report {
	r.t.Helper()
	given := func(t event.Time) *event.Time { return map[bool]*event.Time{true: &t}[t != 0] }
	ctx, now := r.t.Context(), r.Now()
	o := report.Options{Trail: r.Reader, Key: r.Key(), Senders: policy, Search: r.search, Now: now, SelfCheck: selfcheck.Status{FullPassAt: &now}}
	var err error
	o.Began, err = report.Began(ctx, r.Reader)
	must(r.t, err)
	o.Custody, err = custody.Load(ctx, r.Reader)
	must(r.t, err)
	o.Period, err = report.NewPeriod(given(from), given(to), o.Began, now)
	must(r.t, err)
	made, err := report.Make(ctx, o)
	must(r.t, err)
	return made
}

// want takes each sender's verdict, and its proven, pending, received, imported and unauthenticated.
func want(t *testing.T, r *report.Report, senders map[string]string, concerns ...string) {
	t.Helper()
	got := map[string]string{}
	for _, s := range r.Senders {
		got[s.Label()] = fmt.Sprint(s.Verdict, " ", s.Proven, s.Pending, s.Received, s.Imported, s.Unauthenticated)
		if s.Events != s.Proven+s.Pending+s.Received+s.Imported+s.Unauthenticated {
			t.Errorf("the parts do not add up: %+v", s)
		}
	}
	if !reflect.DeepEqual(got, senders) {
		t.Errorf("got  %q\nwant %q", got, senders)
	}
	same := len(r.Concerns) == len(concerns)
	for i := 0; same && i < len(concerns); i++ {
		same = strings.Contains(r.Concerns[i], concerns[i])
	}
	if !same {
		t.Errorf("got the concerns %q, want %q", r.Concerns, concerns)
	}
}

func TestOnlyWhatAChainCoversIsProven(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		first, web := r.Now(), agent("web")
		r.Send(trailtest.Jobs("web", 1, 3)...) // before it had an agent
		r.Advance(day)
		body := web(2)
		r.Send(body...)
		r.Send(body...)
		r.Send(append(agent("stowaway")(0), trailtest.Jobs("web", 4, 4)...)...) // numbered, but in no chain of its own
		r.Advance(day)
		r.Send(web(5)...)

		want(t, r.report(first, first+1), map[string]string{"agents/web": "received 0 0 3 0 0"})
		const idle = "nothing 0 0 0 0 0"
		want(t, r.report(r.Now(), 0), map[string]string{"agents/web": "proven 5 0 0 0 0", "agents/stowaway": idle}, "1 sender sent no event")
		want(t, r.report(0, 0), map[string]string{"agents/web": "partly_proven 7 0 4 0 0", "agents/stowaway": idle}, "1 sender sent no event")
	})
}

func TestImportsSyslogAndChainsJoinedPartOfTheWay(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		for name, way := range map[string]struct {
			via  event.Via
			from int
		}{"whole": {event.ViaHTTP, 0}, "joined": {event.ViaHTTP, 2}, "filed": {event.ViaImport, 0}, "relayed": {event.ViaSyslog, 0}} {
			vault := &sample.UniSSH{Instance: name, Now: time.Now()}
			for range 5 {
				vault.Record("login", "alice")
			}
			r.deliver("unissh", way.via, nil, vault.Batch(vault.Log[way.from:]...))
		}
		made := r.report(0, 0)
		want(t, made, map[string]string{
			"unissh/whole": "proven 5 0 0 0 0", "unissh/joined": "partly_proven 2 0 1 0 0",
			"unissh/filed": "imported 0 0 0 5 0", "unissh/relayed": "unauthenticated 0 0 0 0 5",
		})
		if notes := made.Senders[2].Notes; len(notes) != 1 || !strings.Contains(notes[0], "joined its chain at number 3") {
			t.Errorf("got %q", notes)
		}
	})
}

func TestWhatWaitsForADigestIsPendingOnlyInItsOwnPeriod(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		first, herd := r.Now(), sample.NewCodeHerder(1, r.Now().Std())
		quarter := func() {
			r.Advance(15 * time.Minute)
			for _, d := range herd.QuarterHour(2) {
				r.deliver("codeherder", event.ViaHTTP, d.Header("secret"), d.Body)
			}
		}
		quarter()
		want(t, r.report(0, 0), map[string]string{"codeherder/codeherder": "partly_proven 1 2 0 0 0"})
		r.Advance(3 * day)
		herd.Wait(3 * day)
		quarter()
		want(t, r.report(first, first+1), map[string]string{"codeherder/codeherder": "proven 3 0 0 0 0"})
	})
}

func TestAFaultFoundLaterSpoilsTheProofUntilItIsMended(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		first, web := r.Now(), agent("web")
		r.Send(web(2)...)
		lost := web(1)
		r.Advance(2 * day)
		r.Send(web(1)...)
		must(t, r.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: r.Findings(event.Open)[0].ID, By: "pat", Note: "a proxy"}))
		made := r.report(first, first+1)
		want(t, made, map[string]string{"agents/web": "faulty 0 0 2 0 0"}, "1 sender has records that are missing")
		if f := made.Findings[0]; f.Kind != event.KindGap || f.AcknowledgedBy != "pat" || f.Note != "a proxy" {
			t.Errorf("got %+v", f)
		}
		r.Send(lost...)
		want(t, r.report(first, first+1), map[string]string{"agents/web": "proven 2 0 0 0 0"})
	})
}

func TestSilencesAndOutages(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		tick := func(after time.Duration) {
			r.Advance(after)
			must(t, r.Writer.Tick(t.Context(), policy, nil))
		}
		first, senders := r.Now(), map[string]string{"agents/h": "silent 0 0 1 0 0"}
		tick(0)
		r.Send(trailtest.Jobs("h", 1, 1)...)
		for range 3 {
			tick(30 * time.Second)
		}
		r.Advance(2 * day)
		want(t, r.report(0, 0), senders, "1 sender was silent", "1 finding is open", "an outage may be under way")
		tick(0)
		r.Send(trailtest.Jobs("h", 2, 2)...)
		want(t, r.report(first.Add(day), first.Add(day+1000)), map[string]string{"agents/h": "silent 0 0 0 0 0"},
			"1 sender was silent", "sent no event", "1 outage, which took 1 day of", "1 outage has no cause")
	})
}

func TestADroppedMonthNeverReadsAsEmpty(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		first := r.Now()
		r.Send(trailtest.Jobs("h", 1, 3)...)
		_, err := r.Redact(t.Context(), redact.Request{Position: 1, By: "pat", Reason: "a password"})
		must(t, err)
		month := r.NextMonth()
		r.Send(trailtest.Jobs("h", 4, 4)...)
		second := r.Now()
		_, err = retention.PlaceHold(t.Context(), r.Writer, custody.Hold{From: month.Next(), Reason: "a lawsuit"})
		must(t, err)
		r.NextMonth()
		_, err = retention.Keeper{Policy: retention.Policy{DropAfter: 1}, Writer: r.Owner(), Trail: r.Reader}.Apply(t.Context())
		must(t, err)

		old := r.report(first.Add(-day), month.Start(1))
		want(t, old, map[string]string{"agents/h": "received 0 0 3 0 0"}, "Retention has dropped "+month.String(), "The trail began", "1 event was redacted")
		kept := r.report(second, 0)
		want(t, kept, map[string]string{"agents/h": "received 0 0 1 0 0"})
		if old.InDatabase != 0 || kept.InDatabase != 1 || len(old.Retention.Holds) != 0 || len(kept.Retention.Holds) != 1 {
			t.Errorf("got %+v\nand %+v", old, kept)
		}

		r.Tamper("delete from checker_state where key like 'arrivals/%'")
		want(t, r.report(second, 0), map[string]string{"agents/h": "nothing 0 0 0 0 0"}, "add up to 0, but the database holds 1 event", "sent no event")
	})
}

func TestADroppedSourceIsNamedAndRaisesNoAlarm(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		first := r.Now()
		r.SendTo("noisy", trailtest.Jobs("n", 1, 3)...)
		r.Send(trailtest.Jobs("h", 1, 2)...)
		month := r.NextMonth()
		r.NextMonth()
		policy := retention.Policy{Sources: map[string]*int{"noisy": new(1)}}
		_, err := retention.Keeper{Policy: policy, Writer: r.Owner(), Trail: r.Reader}.Apply(t.Context())
		must(t, err)

		old := r.report(first.Add(-day), month.Start(1))
		want(t, old, map[string]string{"agents/h": "received 0 0 2 0 0", "noisy/n": "received 0 0 3 0 0"},
			"Retention has dropped noisy from "+month.String(), "The trail began")
		if dropped := old.Retention.DroppedSources; old.InDatabase != 2 || len(dropped) != 1 || dropped[0].Events != 3 {
			t.Errorf("got %+v", old)
		}
	})
}

func TestNewPeriod(t *testing.T) {
	at := func(s string) *event.Time {
		return map[bool]*event.Time{true: new(event.ParseTime("2026-" + s + ":00:00Z"))}[s != ""]
	}
	for given, want := range map[[2]string]string{
		{"", ""}:                 "01-05T00 03-10T15",
		{"02-01T00", "03-01T00"}: "02-01T00 03-01T00",
		{"02-01T09", "02-01T10"}: "02-01T00 02-02T00",
		{"01-01T00", "12-01T00"}: "01-01T00 03-10T15",
		{"03-10T01", "03-10T02"}: "03-10T00 03-10T15",
		{"02-01T00", "02-01T00"}: "its end is left out",
		{"04-01T00", ""}:         "has not begun",
		{"", "01-05T00"}:         "began on 2026-01-05",
	} {
		p, err := report.NewPeriod(at(given[0]), at(given[1]), *at("01-05T10"), *at("03-10T15"))
		got := p.From.String()[5:13] + " " + p.To.String()[5:13]
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", given, got, want)
		}
	}
}
