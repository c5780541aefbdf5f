package search_test

import (
	"bytes"
	"errors"
	"testing"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func TestWithheldBytesStayWithheldInTheArchive(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	must(t, tr.Writer.Record(t.Context(), []writer.Own{{Event: event.Event{ID: "1", Type: "private", OccurredAt: 1}, JSON: []byte(`{"q":"zebra"}`)}}))
	records, err := search.Records(t.Context(), tr.Reader, tr.Events("type:private"))
	must(t, err)
	tr.NextMonth()
	tr.NextMonth()
	engine, keeper := shelve(t, tr)
	apply(t, keeper)
	if len(tr.Events("type:private")) > 0 {
		t.Fatal("it was not archived")
	}

	scope := search.Scope{Guarded: parse(t, "type:private").Root, Withholds: func(b []byte) bool { return bytes.Contains(b, []byte(`"q"`)) }}
	view, err := search.NewView(t.Context(), tr.Reader, search.Options{Archive: engine.Archive, Engine: engine, Scope: scope})
	must(t, err)
	if _, _, err := view.Bytes(t.Context(), records[0].Event); !errors.Is(err, search.ErrWithheld) {
		t.Errorf("got %v", err)
	}
	for q, want := range map[string]int{"raw:zebra": 0, "raw:horse": 0, "NOT raw:zebra": 1, "NOT raw:horse": 1} {
		r := search.Request{Query: parse(t, "type:private "+q), Clock: event.Occurred}
		page, _, err := search.Page(t.Context(), view, r, nil, 10)
		must(t, err)
		n, err := search.Count(t.Context(), view, r)
		if len(page) != want || int(n) != want || err != nil {
			t.Errorf("%s: listed %d and counted %d, want %d; %v", q, len(page), n, want, err)
		}
	}
}
