package retention_test

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify"
)

// fillAndSeal is fill, with each month's events sealed before it ends.
func fillAndSeal(tr *trailtest.Trail, n int) (months []event.Month) {
	for range n {
		tr.Send(trailtest.Jobs(tr.Now().Month().String(), 1, 3)...)
		tr.Seal()
		months = append(months, tr.NextMonth())
	}
	return months
}

func segmentsOf(tr *trailtest.Trail, month event.Month) (segments []store.Segment) {
	for _, s := range tr.Segments() {
		if s.Month == month {
			segments = append(segments, s)
		}
	}
	return segments
}

func wantNothingLeftOf(t *testing.T, tr *trailtest.Trail, month event.Month) {
	t.Helper()
	for _, table := range []string{"audit_event", "delivery", "segment_chunk"} {
		if n := tr.Number("select count(*) from "+table+" where month = $1", int64(month)); n > 0 {
			t.Errorf("%s has %d rows of %s", table, n, month)
		}
	}
	if left := segmentsOf(tr, month); left != nil {
		t.Errorf("the catalogue has %+v", left)
	}
}

func TestASealedMonthIsArchivedRestoredSealedAgainAndDropped(t *testing.T) {
	eachShelf(t, func(t *testing.T, tr *trailtest.Trail, s shelf) {
		contradict(tr, "twin", "x")
		tr.Seal()
		tr.Send(trailtest.Element("a", "1", "mysql", "-pswordfish"), trailtest.Element("a", "2", "ls"))
		months := fillAndSeal(tr, 2)
		records := func() []search.Record {
			all, err := search.Records(t.Context(), tr.Reader, tr.Events("source:agents"))
			must(t, err)
			return all
		}
		before := records()
		apply(t, tr, s.policy(0), archived(months[0]))
		wantNothingLeftOf(t, tr, months[0])
		s.whole(s.end())

		must(t, s.restore(months[0]))
		s.whole(s.end())
		tr.Seal()
		s.whole(s.end())
		if !reflect.DeepEqual(records(), before) || tr.Number("select count(*) from audit_event where source = 'agents'") > 0 {
			t.Fatalf("the events differ, or are not sealed: %+v", tr.Segments())
		}
		if r := tr.Send(trailtest.Element("a", "2", "ls")); r.Stored != 0 {
			t.Errorf("a redelivery gave %+v", r)
		}
		must(t, s.redact(tr.Events("swordfish")[0].Position))

		months = append(months, fillAndSeal(tr, 1)...)
		apply(t, tr, s.policy(0), archived(months[0]), archived(months[1]))
		s.whole(s.end())
		if s.has(months[0], "swordfish") {
			t.Error("the archive still has the password")
		}
		apply(t, tr, s.policy(2), drop(months[0]))
		wantNothingLeftOf(t, tr, months[0])
		s.whole(s.end() - state(t, tr).Month(months[0]).Events)
	})
}

func TestAHeldSegmentOutlivesTheEventThatRecordsIt(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		held := fill(tr, 1)[0]
		hold, err := retention.PlaceHold(t.Context(), tr.Writer, custody.Hold{From: held, To: held, Reason: "a lawsuit"})
		must(t, err)
		later := fillAndSeal(tr, 3)
		apply(t, tr, twoMonths, drop(later[0]))
		wantNothingLeftOf(t, tr, later[0])
		tr.Seal()
		if n := len(tr.Events("job")); n != 9 || len(segmentsOf(tr, held)) != 1 {
			t.Errorf("%d events are left, in %+v", n, tr.Segments())
		}
		must(t, retention.LiftHold(t.Context(), tr.Writer, state(t, tr), hold.ID, "pat", "settled"))
		tr.Seal()
		apply(t, tr, twoMonths, drop(held))
		wantNothingLeftOf(t, tr, held)
	})
}

func TestDamageInsideASealedMonthKeepsIt(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		months := fillAndSeal(tr, 3)
		tr.DamageChunks(segmentsOf(tr, months[0])[0], store.EventsFile)
		if _, err := keeper(tr, twoMonths).Apply(t.Context()); err == nil || !strings.Contains(err.Error(), "does not verify") {
			t.Errorf("retention would have hidden that: %v", err)
		}
	})
}

// watched notes the months of the senders' events that are read.
type watched struct {
	retention.Reader
	months map[event.Month]bool
}

func (w watched) Walk(ctx context.Context, from, to int64, visit func(*event.Event) error) error {
	return w.Reader.Walk(ctx, from, to, func(e *event.Event) error {
		if e.Source != event.Own {
			w.months[e.Month] = true
		}
		return visit(e)
	})
}

func TestAMonthThatLeavesIsVerifiedOnItsOwn(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		contradict(tr, "early", "x")
		months := fillAndSeal(tr, 1)
		acknowledgeAll(t, tr)
		contradict(tr, "late", "x")
		months = append(months, fillAndSeal(tr, 2)...)

		// A retention event is made from these two parts of a report.
		described := func(skim func(*store.Segment) bool) string {
			report, err := verify.Run(t.Context(), verify.Options{Trail: tr.Reader, Key: tr.Key(), Skim: skim})
			must(t, err)
			text, err := json.Marshal([]any{report.OK(), report.Custody, report.Months})
			must(t, err)
			return string(text)
		}
		if skimmed, full := described(func(s *store.Segment) bool { return s.Month != months[0] }), described(nil); skimmed != full {
			t.Errorf("got %s\nwant %s", skimmed, full)
		}

		// A full check would stop at this index.
		tr.DamageChunks(segmentsOf(tr, months[1])[0], store.IndexOfEvents)
		k, read := keeper(tr, twoMonths), map[event.Month]bool{}
		k.Trail = watched{tr.Reader, read}
		taken, err := k.Apply(t.Context())
		must(t, err)
		if len(taken) != 1 || len(read) != 1 || !read[months[0]] {
			t.Errorf("it took %+v, and read %v", taken, read)
		}
	})
}
