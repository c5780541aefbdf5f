package review_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/evidence/review"
	"cairn/internal/query"
	"cairn/internal/source"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func TestMain(m *testing.M) { trailtest.Main(m) }

var (
	must      = trailtest.Must
	monday, _ = event.ParseDay("2026-01-05")
)

type rig struct {
	*trailtest.Trail
	t      testing.TB
	reader review.Reader
	sent   int
}

func newRig(t testing.TB, tr *trailtest.Trail) *rig {
	vocabulary := query.Vocabulary{Kinds: map[string]string{"agents": "corvo", event.Own: event.Own}}
	return &rig{Trail: tr, t: t, reader: review.Reader{Trail: tr.Reader, Key: tr.Key(), Vocabulary: vocabulary, Findings: tr.Reader.Findings}}
}

// acts returns n administrative acts at one time.
func (r *rig) acts(n int, at event.Time) (elements []string) {
	for range n {
		r.sent++
		as := strings.NewReplacer("syscall", "user_cmd", "2026-01-05T10:00:00Z", at.String())
		elements = append(elements, as.Replace(trailtest.Element("a", fmt.Sprint(r.sent), "sudo")))
	}
	return elements
}

func (r *rig) size() int64 {
	size, err := r.Reader.End(r.t.Context())
	must(r.t, err)
	return size
}

func (r *rig) showAt(day event.Day, size int64) *review.Review {
	r.t.Helper()
	shown, err := r.reader.Day(r.t.Context(), day, size, r.Now())
	must(r.t, err)
	return shown
}

func (r *rig) show(day event.Day) *review.Review { return r.showAt(day, r.size()) }

func (r *rig) signOff(shown *review.Review) {
	r.t.Helper()
	completed, err := r.reader.SignOff(r.t.Context(), shown, "pat", "calm", r.Now())
	must(r.t, err)
	must(r.t, r.Writer.Record(r.t.Context(), []writer.Own{completed}))
}

func (r *rig) history() *review.History {
	r.t.Helper()
	h, err := r.reader.History(r.t.Context(), r.size())
	must(r.t, err)
	return h
}

// People open reviews of any day, and sign them off in any order, while events arrive for all days.
// The model knows only what each review listed.
func TestNoEventFallsBetweenReviews(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRig(t, trailtest.OnSQLite(t))
			random := rand.New(rand.NewPCG(seed, 0))
			days := []event.Day{-1, 0, monday, monday + 1, monday + 2, event.DayOf(r.Now())}
			m := model{seen: map[int64]bool{}, reviewed: map[event.Day]bool{}, listed: map[event.Day]bool{}}
			var reading []*review.Review
			for range 60 {
				day := days[random.IntN(len(days))]
				switch step := random.IntN(20); {
				case step < 8:
					edges := []event.Time{day.Start() + 1, day.Start().Add(time.Hour), day.End() - 1}
					r.Send(r.acts(1, edges[random.IntN(len(edges))])...)
				case step < 14:
					shown := r.show(day)
					m.checkLate(t, shown, r.Events("source:agents"))
					reading = append(reading, shown)
				case step == 14:
					r.Seal()
				case len(reading) > 0:
					i := random.IntN(len(reading))
					shown := reading[i]
					reading = slices.Delete(reading, i, i+1)
					if again := r.showAt(shown.Day, shown.Size); summary(again) != summary(shown) {
						t.Fatalf("the person saw %s, but signed %s", summary(shown), summary(again))
					}
					r.signOff(shown)
					m.signOff(shown)
				}
			}

			// After one more review, each event has been seen, or its day has been named and is unreviewed.
			m.signOff(r.show(monday + 3))
			history := r.history()
			for _, e := range r.Events("source:agents") {
				day := event.DayOf(e.OccurredAt)
				if !m.seen[e.Position] && (!m.listed[day] || history.Status(day) != review.Unreviewed) {
					t.Errorf("nobody saw position %d, of %s", e.Position, day)
				}
			}
		})
	}
}

type model struct {
	seen             map[int64]bool
	reviewed, listed map[event.Day]bool
}

func positionsOf(events []event.Event) (positions []int64) {
	for _, e := range events {
		positions = append(positions, e.Position)
	}
	return positions
}

func summary(shown *review.Review) string {
	return fmt.Sprint(shown.Events, positionsOf(shown.Acts[0].Events), shown.Late.Days, positionsOf(shown.Late.Sample), shown.Unreviewed)
}

func (m model) signOff(shown *review.Review) {
	m.reviewed[shown.Day] = true
	for _, e := range slices.Concat(shown.Acts[0].Events, shown.Late.Sample) {
		m.seen[e.Position] = true
	}
	for _, other := range shown.Unreviewed.Days {
		m.listed[other.Day] = true
	}
}

// checkLate wants exactly the events of reviewed days that nobody has seen.
func (m model) checkLate(t *testing.T, shown *review.Review, all []event.Event) {
	t.Helper()
	want := positionsOf(slices.DeleteFunc(all, func(e event.Event) bool { return m.seen[e.Position] || !m.reviewed[event.DayOf(e.OccurredAt)] }))
	got := slices.Sorted(slices.Values(positionsOf(shown.Late.Sample)))
	if !slices.Equal(got, want) || shown.Late.Acts[0].Total != int64(len(want)) {
		t.Fatalf("the late events are %v, with %d acts, and should be %v", got, shown.Late.Acts[0].Total, want)
	}
}

func TestListsAreBoundedAndTotalsAreNot(t *testing.T) {
	r := newRig(t, trailtest.OnSQLite(t))
	elements := r.acts(60, monday.Start())
	for day := range event.Day(120) {
		elements = append(elements, r.acts(1, (monday-1-day).Start())...)
	}
	for host := range 201 {
		elements = append(elements, trailtest.Element(fmt.Sprint(host), "1", "one"), trailtest.Element(fmt.Sprint(host), "1", "other"))
	}
	r.Send(elements...)
	shown := r.show(monday)
	if acts := shown.Acts[0]; acts.Total != 60 || len(acts.Events) != 50 || acts.TotalActors != 1 || acts.Actors[0].Count != 60 {
		t.Errorf("the acts are %d, %d listed, by %+v", acts.Total, len(acts.Events), acts.Actors)
	}
	if others := shown.Unreviewed; others.Total != 121 || len(others.Days) != 100 {
		t.Errorf("%d days are unreviewed, and %d listed", others.Total, len(others.Days))
	}
	today := r.show(event.DayOf(r.Now()))
	if today.Findings.Total != 201 || len(today.Findings.Listed) != 200 || !slices.Contains(today.Warnings, event.Warning(event.CutShort{What: event.ListedFindings, Limit: 200})) {
		t.Errorf("%d findings, %d listed, with the warnings %v", today.Findings.Total, len(today.Findings.Listed), today.Warnings)
	}
}

func TestVolumeIsComparedWithTheDaysBefore(t *testing.T) {
	r := newRig(t, trailtest.OnSQLite(t))
	for i, n := range []int{150, 160, 10, 600} {
		r.Send(r.acts(n, (monday + event.Day(i)).Start().Add(12*time.Hour))...)
	}
	for i, want := range []review.Verdict{review.New, review.Usual, review.Low, review.High, review.None} {
		if got := r.show(monday + event.Day(i)).Volume; len(got) != 1 || got[0].Verdict != want {
			t.Errorf("day %d: got %+v, want %s", i, got, want)
		}
	}
	// The source sends at noon, so its silence in the morning is usual.
	morning, err := r.reader.Day(t.Context(), monday+4, r.size(), (monday + 4).Start().Add(9*time.Hour))
	must(t, err)
	if !morning.InProgress || morning.Volume[0].Verdict != review.Usual {
		t.Errorf("in the morning: got %+v", morning.Volume)
	}
}

func (r *rig) report(sender event.SenderKey, report source.Report) {
	must(r.t, r.Writer.Report(r.t.Context(), sender, func(source.State) []source.Report { return []source.Report{report} }))
}

func TestFindingsAreSortedAndNoneIsMissed(t *testing.T) {
	now := time.Now()
	untilNoon := now.Truncate(24 * time.Hour).Add(36 * time.Hour).Sub(now)
	r := newRig(t, trailtest.OpenAt(t, trailtest.Backends[0].New(t), untilNoon))
	first := event.DayOf(r.Now())
	raise := func(name string, severity event.Severity, sighting bool) {
		about := event.RuleEvidence{Rule: name, Severity: severity, New: sighting}
		about.Latest = []event.Firing{{OccurredAt: r.Now()}}
		r.report(event.RuleSubject(name, ""), source.Report{Kind: event.KindRule, Fact: event.RuleMet{RuleEvidence: about}})
	}
	quiet := event.SenderKey{Source: "agents", Sender: "quiet"}
	silence := event.Silence{Since: r.Now()}
	r.report(quiet, source.Report{Kind: event.KindSilent, Fact: silence})
	r.Send(trailtest.Element("twin", "1", "one"), trailtest.Element("twin", "1", "other"))
	raise("critical", event.Critical, false)
	raise("low", event.Low, false)
	raise("sighting", event.Medium, true)
	expect := func(day event.Day, want string) {
		t.Helper()
		shown := r.show(day)
		var got []string
		for _, list := range []review.Findings{shown.Findings, shown.Silent, shown.FirstSightings} {
			var senders []string
			for _, f := range list.Listed {
				senders = append(senders, f.Sender)
			}
			got = append(got, strings.Join(senders, " "))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %s", day, got, want)
		}
	}
	expect(first, "twin rule:critical rule:low|quiet|rule:sighting")
	expect(first-1, "||")
	r.signOff(r.show(first))

	// One finding opens after the sign-off, and all but one are dealt with before the next review.
	raise("after", event.High, false)
	for _, f := range r.Findings(event.Open) {
		if f.Sender != "rule:low" {
			must(t, r.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: f.ID, By: "sam", Note: "known"}))
		}
	}
	r.Advance(48 * time.Hour)
	expect(first+2, "twin rule:critical rule:after rule:low|quiet|rule:sighting")
	r.signOff(r.show(first + 2))
	expect(first+1, "rule:low|quiet|")
}

func TestOnlyAReviewInTheLedgerCounts(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		r := newRig(t, tr)
		for day := monday; day < monday+3; day++ {
			r.signOff(r.show(day))
		}
		r.Send(r.acts(1, monday.Start())...)
		r.Tamper("delete from delivery where position = 0")
		r.Tamper("update audit_event set actor = 'sam' where position = 1")
		h := r.history()
		want := []event.Warning{event.EventsUnread{Count: 1, First: 1, Last: 1}, event.ReviewsNotAsSigned{Count: 1, First: 0}}
		if h.Status(monday) != review.Unknown || h.Status(monday+1) != review.Unknown || h.Status(monday+2) != review.Reviewed || !slices.Equal(h.Warnings, want) {
			t.Errorf("got %+v, with the warnings %v", h.Entries(monday, monday+2), h.Warnings)
		}
		if next := r.show(monday + 3); next.Late.Acts[0].Total != 1 || len(next.Warnings) != len(want) {
			t.Errorf("the next review has %+v, with the warnings %v", next.Late, next.Warnings)
		}
	})
}
