package search_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

type request = search.Request

// Both stores must answer as the matcher does, from rollups, rows or bytes.
func TestEveryAnswerAgreesWithTheMatcher(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		now := tr.Now()
		fillAwkwardly(tr)
		tr.MustVerify()
		all, err := search.Records(t.Context(), tr.Reader, tr.Events(""))
		must(t, err)
		rapid.Check(t, func(t *rapid.T) { checkAll(t, tr.Reader, anyRequest(t, now), all) })
	})
}

func checkAll(t *rapid.T, trail search.Trail, r request, all []search.Record) {
	var want []event.Event
	for _, record := range slices.Backward(all) {
		at := r.Clock.Of(record.Event)
		if (r.From == nil || at >= *r.From) && (r.To == nil || at < *r.To) && r.Query.Match(record.Event, record.Bytes) {
			want = append(want, *record.Event)
		}
	}
	if n, err := search.Count(t.Context(), trail, r); err != nil || int(n) != len(want) {
		t.Fatalf("counted %d, want %d: %v", n, len(want), err)
	}
	var exported []event.Event
	err := search.Each(t.Context(), trail, r, func(record search.Record) error { exported = append(exported, *record.Event); return nil })
	slices.Reverse(exported)
	if err != nil || !slices.Equal(exported, want) {
		t.Fatalf("exported %d, want %d: %v", len(exported), len(want), err)
	}
	checkPages(t, trail, r, want)
	checkHistogram(t, trail, r, want)
	checkTop(t, trail, r, want)
}

func checkPages(t *rapid.T, trail search.Trail, r request, want []event.Event) {
	if r.Clock == event.Occurred {
		slices.SortStableFunc(want, func(a, b event.Event) int { return cmp.Compare(b.OccurredAt, a.OccurredAt) })
	}
	var got []event.Event
	for after := (*search.Cursor)(nil); ; {
		page, next, err := search.Page(t.Context(), trail, r, after, 70)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, page...)
		after = next
		if next == nil {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("paged through %d events, want %d in order", len(got), len(want))
	}
}

func checkHistogram(t *rapid.T, trail search.Trail, r request, want []event.Event) {
	buckets := rapid.SampledFrom([]int{1, 4, 12, 60}).Draw(t, "buckets")
	h, err := search.CountOverTime(t.Context(), trail, r, buckets)
	if err != nil || int(h.Count) != len(want) || len(h.Buckets) > buckets+1 {
		t.Fatalf("got %+v, want %d events: %v", h, len(want), err)
	}
	for i, b := range h.Buckets {
		from, n := event.At(b.At), int64(0)
		for _, e := range want {
			if at := r.Clock.Of(&e); at >= from && int64(at-from) < h.IntervalSeconds*1e6 {
				n++
			}
		}
		if b.Count != n || b.At.Unix() != h.Buckets[0].At.Unix()+int64(i)*h.IntervalSeconds {
			t.Fatalf("bucket %d of %+v should hold %d", i, h, n)
		}
	}
}

func checkTop(t *rapid.T, trail search.Trail, r request, want []event.Event) {
	const limit = 5
	top, err := search.Top(t.Context(), trail, r, store.RolledUp, limit)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range store.RolledUp {
		counts := map[string]int64{}
		for _, e := range want {
			counts[*c.Field(&e)]++
		}
		delete(counts, "")
		var all []search.Frequency
		for value, n := range counts {
			all = append(all, search.Frequency{Value: value, Count: n})
		}
		slices.SortFunc(all, func(a, b search.Frequency) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Value, b.Value))
		})
		all = all[:min(limit, len(all))]
		if top[c.Name] == nil || !slices.Equal(top[c.Name], all) {
			t.Fatalf("top %s: got %v, want %v", c.Name, top[c.Name], all)
		}
	}
}

func TestAScannedHistogramIsExactWhenItsGrainCoarsens(t *testing.T) {
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	var elements []string
	for i := range 700 {
		elements = append(elements, fmt.Sprintf(`{"host":"h","event":{"@timestamp":%q}}`, noon.Add(time.Duration(i)*1237*time.Second)))
	}
	tr.Send(elements...)
	rapid.Check(t, func(rt *rapid.T) {
		to := noon.Add(time.Duration(rapid.IntRange(0, 700*1237).Draw(rt, "seconds")) * time.Second)
		want := slices.DeleteFunc(tr.Events(""), func(e event.Event) bool { return e.OccurredAt >= to })
		checkHistogram(rt, tr.Reader, request{Query: parse(t, "raw:host"), Clock: event.Occurred, To: &to}, want)
	})
}

func TestWholeHoursNeedNoRows(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("web1", 1, 3)...)
		tr.Tamper("delete from audit_event")
		r := request{Query: parse(t, "NOT source:cairn"), Clock: event.Occurred, To: new(noon.Add(100 * time.Hour))}
		n, err := search.Count(t.Context(), tr.Reader, r)
		must(t, err)
		h, err := search.CountOverTime(t.Context(), tr.Reader, r, 60)
		must(t, err)
		top, err := search.Top(t.Context(), tr.Reader, r, store.RolledUp, 1)
		must(t, err)
		if n != 3 || h.Count != 3 || !slices.Equal(top["sender"], []search.Frequency{{Value: "web1", Count: 3}}) {
			t.Errorf("got %d, %+v, %v", n, h, top)
		}
	})
}
