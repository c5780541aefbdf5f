package search_test

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

// A hinted engine matches the hint against the true bytes, as Trino does.
type hinted struct {
	*plain
	record search.Record
}

func (h hinted) passes(f store.Filter) bool {
	return (&query.Query{Root: f.Hint}).Match(h.record.Event, h.record.Bytes)
}

func (h hinted) Page(ctx context.Context, files []custody.File, f store.Filter, forwards bool, after *search.Cursor, limit int, visit func(*event.Event) error) error {
	if !h.passes(f) {
		return nil
	}
	return h.plain.Page(ctx, files, f, forwards, after, limit, visit)
}

func (h hinted) Blocks(ctx context.Context, files []custody.File, f store.Filter, size int64) ([]int64, error) {
	if !h.passes(f) {
		return nil, nil
	}
	return h.plain.Blocks(ctx, files, f, size)
}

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
	view, err := search.NewView(t.Context(), &custody.Cache{Trail: tr.Reader}, engine.Archive, hinted{engine, records[0]}, scope)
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
