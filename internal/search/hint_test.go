package search_test

import (
	"testing"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func TestTheRawHintTellsNothingOfWithheldBytesOrRecordedSearches(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	must(t, tr.Writer.Record(t.Context(), []writer.Own{
		{Event: event.Event{ID: "1", Type: "private", OccurredAt: 1}, JSON: []byte(`{"q":"zebra"}`)},
		{Event: event.Event{ID: "2", Type: "read.search", OccurredAt: 1}, JSON: []byte(`{"q":"horse"}`)},
	}))
	limited := search.Scope{Guarded: parse(t, "type:private").Root, Withholds: func([]byte) bool { return true }}
	for _, c := range []struct {
		scope search.Scope
		q     string
		hints int
	}{{search.Scope{}, "zebra", 1}, {limited, "zebra", 0}, {search.Scope{}, "horse", 0}} {
		view, err := search.NewView(t.Context(), tr.Reader, search.Options{Scope: c.scope})
		must(t, err)
		if got := search.RawHint(t.Context(), view, request{Query: parse(t, c.q), Clock: event.Occurred}, query.Vocabulary{}); len(got) != c.hints {
			t.Errorf("%s: got %q, want %d", c.q, got, c.hints)
		}
	}
}

func TestTheRawHintFindsAnEventThatIsLongSealed(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(`{"host":"a","item":"zz"}`)
	r := request{Query: parse(t, "zz"), Clock: event.Received}
	if got := search.RawHint(t.Context(), tr.View(), r, query.Vocabulary{}); len(got) != 1 {
		t.Errorf("got %q", got)
	}
	tr.Send(trailtest.Jobs("a", 1, 3000)...)
	tr.Seal()
	if got := search.RawHint(t.Context(), tr.View(), r, query.Vocabulary{}); len(got) != 1 {
		t.Errorf("got %q", got)
	}
}
