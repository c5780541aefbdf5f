package search_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

// An oracle keeps a copy of every event, from which matching works out an answer one event at a time.
type oracle struct {
	t     *testing.T
	trail *trailtest.Trail
	all   []search.Record
}

// catchUp copies the events that have been stored since its last call.
func (o *oracle) catchUp() {
	o.all = append(o.all, recordsFrom(o.t, o.trail.Reader, int64(len(o.all)))...)
}

// recordsFrom reads every event from a position on, with no search.
func recordsFrom(t *testing.T, source store.EventSource, from int64) []search.Record {
	var events []event.Event
	must(t, source.Walk(t.Context(), from, math.MaxInt64, func(e *event.Event) error {
		events = append(events, *e)
		return nil
	}))
	records, err := search.Records(t.Context(), source, events)
	must(t, err)
	return records
}

func selects(r request, e *event.Event, raw []byte) bool {
	at := r.Clock.Of(e)
	inTime := (r.From == nil || at >= *r.From) && (r.To == nil || at < *r.To)
	return inTime && (r.Before == 0 || e.Position < r.Before) && r.Query.Match(e, raw)
}

func matching(r request, all []search.Record) (want []search.Record) {
	for _, record := range all {
		if selects(r, record.Event, record.Bytes) {
			want = append(want, record)
		}
	}
	return want
}

// limited is the scope of a reader who may not see the zebras in private events.
var limited = search.Scope{
	Guarded:   query.Column{Name: "type", Pattern: query.Pattern{"private"}},
	Withholds: func(raw []byte) bool { return bytes.Contains(raw, []byte("zebra")) },
}

// within returns the records without the bytes that a scope withholds.
func within(scope search.Scope, all []search.Record) []search.Record {
	all = slices.Clone(all)
	for i, record := range all {
		if scope.Guarded != nil && record.Source == event.Own && record.Type == "private" && scope.Withholds(record.Bytes) {
			all[i].Bytes = nil
		}
	}
	return all
}

func eventsOf(records []search.Record) (events []event.Event) {
	for _, record := range records {
		events = append(events, *record.Event)
	}
	return events
}

// A checker is a test, or one case of a property.
type checker interface {
	Context() context.Context
	Fatalf(format string, args ...any)
}

// A labelled test says which request failed.
type labelled struct {
	*testing.T
	label string
}

func (l labelled) Fatalf(format string, args ...any) {
	l.T.Fatalf("%s: %s", l.label, fmt.Sprintf(format, args...))
}

// checkAll compares every kind of answer with the matches, which are in order of position.
func checkAll(t checker, v *search.View, r request, want []search.Record) {
	events := eventsOf(want)
	checkCount(t, v, r, want)
	checkEach(t, v, r, want)
	checkPages(t, v, r, events)
	checkOldest(t, v, r, events)
	checkExtent(t, v, r, events)
	checkHistogram(t, v, r, events, []int{1, 4, 12, 60}[len(want)%4])
	checkTop(t, v, r, want)
	checkShown(t, v, want)
	if r.From == nil && r.To == nil {
		checkRuns(t, v, r, events)
	}
}

func checkNoDamage(t checker, v *search.View, r request) {
	for _, warning := range v.Warnings(r) {
		switch warning.(type) {
		case event.EventsUnread, event.EventsUnchecked, event.CatalogueUnchecked:
			t.Fatalf("warned %#v", warning)
		}
	}
}

func checkCount(t checker, v *search.View, r request, want []search.Record) {
	n, err := search.Count(t.Context(), v, r)
	if err != nil || int(n) != len(want) {
		t.Fatalf("counted %d, want %d: %v", n, len(want), err)
	}
}

func checkEach(t checker, v *search.View, r request, want []search.Record) {
	var got []search.Record
	err := search.Each(t.Context(), v, r, func(record search.Record) error {
		got = append(got, record)
		return nil
	})
	same := func(a, b search.Record) bool { return *a.Event == *b.Event && bytes.Equal(a.Bytes, b.Bytes) }
	if err != nil || !slices.EqualFunc(got, want, same) {
		t.Fatalf("exported %d, want %d with their bytes: %v", len(got), len(want), err)
	}
}

func checkRuns(t checker, v *search.View, r request, want []event.Event) {
	var got []event.Event
	for from, to := int64(0), cmp.Or(r.Before, math.MaxInt64); from < to; {
		run, err := search.NextRun(t.Context(), v, r.Query, from, to)
		if err != nil || run.Next <= from {
			t.Fatalf("the run from %d ends at %d: %v", from, run.Next, err)
		}
		got = append(got, run.Events...)
		from = run.Next
	}
	if !slices.Equal(got, want) {
		t.Fatalf("followed %d events, want %d in order", len(got), len(want))
	}
}

func oldestFirst(events []event.Event) []event.Event {
	return slices.SortedStableFunc(slices.Values(events), func(a, b event.Event) int { return cmp.Compare(a.OccurredAt, b.OccurredAt) })
}

// inPageOrder returns events, which are in order of position, as Page lists them.
func inPageOrder(r request, events []event.Event) []event.Event {
	events = slices.Clone(events)
	if r.Clock == event.Occurred {
		events = oldestFirst(events)
	}
	slices.Reverse(events)
	return events
}

func allPages(t checker, v *search.View, r request, size int) (events []event.Event) {
	var after *search.Cursor
	for {
		page, next, err := search.Page(t.Context(), v, r, after, size)
		if err != nil {
			t.Fatalf("after %d events of pages: %v", len(events), err)
		}
		events = append(events, page...)
		if next == nil {
			return events
		}
		after = next
	}
}

func checkPages(t checker, v *search.View, r request, want []event.Event) {
	got := allPages(t, v, r, len(want)/3+1)
	if !slices.Equal(got, inPageOrder(r, want)) {
		t.Fatalf("paged through %d events, want %d in order", len(got), len(want))
	}
}

// checkOldest asks for a few events from the middle, so that most parts can be skipped.
func checkOldest(t checker, v *search.View, r request, want []event.Event) {
	const limit = 7
	if r.Clock == event.Occurred {
		want = oldestFirst(want)
	}
	var after *search.Cursor
	if middle := len(want) / 2; middle > 0 {
		after, want = search.CursorAt(&want[middle-1]), want[middle:]
	}
	var got []event.Event
	err := search.Oldest(t.Context(), v, r, after, limit, func(e *event.Event) error {
		got = append(got, *e)
		return nil
	})
	if err != nil || !slices.Equal(got, want[:min(limit, len(want))]) {
		t.Fatalf("got %d of the oldest, of %d in order: %v", len(got), len(want), err)
	}
}

func checkExtent(t checker, v *search.View, r request, want []event.Event) {
	first, last, err := search.Extent(t.Context(), v, r)
	if len(want) == 0 {
		if !errors.Is(err, store.ErrNotFound) {
			t.Fatalf("the extent of nothing: %v", err)
		}
		return
	}
	earliest, latest := event.MaxTime, event.MinTime
	for i := range want {
		earliest, latest = min(earliest, r.Clock.Of(&want[i])), max(latest, r.Clock.Of(&want[i]))
	}
	if err != nil || first != earliest || last != latest {
		t.Fatalf("the extent is %d to %d, want %d to %d: %v", first, last, earliest, latest, err)
	}
}

func checkHistogram(t checker, v *search.View, r request, want []event.Event, buckets int) {
	h, err := search.CountOverTime(t.Context(), v, r, buckets)
	if err != nil || int(h.Count) != len(want) || len(h.Buckets) > buckets+1 {
		t.Fatalf("got %+v, want %d events: %v", h, len(want), err)
	}
	for i, b := range h.Buckets {
		from, n := event.At(b.At), int64(0)
		for j := range want {
			if at := r.Clock.Of(&want[j]); at >= from && int64(at-from) < h.IntervalSeconds*1e6 {
				n++
			}
		}
		if b.Count != n || b.At.Unix() != h.Buckets[0].At.Unix()+int64(i)*h.IntervalSeconds {
			t.Fatalf("bucket %d of %+v should hold %d", i, h, n)
		}
	}
}

// anyFields has each sort of field. The columns come first, and are all that an Engine can count.
var anyFields = func() []query.Field {
	var vocabulary query.Vocabulary
	for name, text := range map[string]string{"by columns": "sender:a* OR exe:n1*", "by bytes": "json.a:zebra OR raw:horse"} {
		q, _ := query.Parse(text)
		vocabulary.People = append(vocabulary.People, query.Person{Name: name, Root: q.Root})
	}
	fields, _ := vocabulary.Fields("source", "sender", "type", "actor", "exe", "outcome", "ip", "id",
		"person", "json.a", "json.b", "json.a.b", "json.host", "json.event.process.args")
	return fields
}()

var columnFields = anyFields[:8]

func checkShown(t checker, v *search.View, want []search.Record) {
	want = want[:min(len(want), 20)]
	shown, err := search.Show(t.Context(), v, eventsOf(want), anyFields)
	if err != nil {
		t.Fatalf("showing fields: %v", err)
	}
	for i, record := range want {
		for _, field := range anyFields {
			values := field.Values(record.Event, query.Content{Raw: record.Bytes})
			if text, has := shown[i][field.Name]; len(values) > 0 && !has || field.Path != nil && record.Bytes == nil && has {
				t.Fatalf("%s of %d is shown as %q, and has the values %q", field.Name, record.Position, text, values)
			}
		}
	}
}

func checkTop(t checker, v *search.View, r request, want []search.Record) {
	const limit = 5
	fields := [][]query.Field{anyFields, columnFields}[len(want)%2]
	tally, err := search.Top(t.Context(), v, r, fields)
	if err != nil {
		t.Fatalf("top values: %v", err)
	}
	top := tally.Commonest(limit)
	for _, c := range fields {
		counts := map[string]int64{}
		for _, record := range want {
			for _, value := range c.Values(record.Event, query.Content{Raw: record.Bytes}) {
				counts[value]++
			}
		}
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
