package search_test

import (
	"slices"
	"testing"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/testkit/trailtest"
)

func parse(t testing.TB, q string) *query.Query {
	parsed, err := query.Parse(q)
	must(t, err)
	return parsed
}

func TestPagingThroughEqualTimesWhileEventsArrive(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Jobs("web1", 0, 9)...)
		stored := 10
		for _, clock := range []event.Clock{event.Occurred, event.Received} {
			for _, q := range []string{"job", "raw:job"} {
				want := tr.Events("")
				slices.Reverse(want)
				var got []event.Event
				var after *search.Cursor
				for {
					page, next, err := search.Page(t.Context(), tr.View(), search.Request{Query: parse(t, q), Clock: clock}, after, 5)
					if err != nil || len(page) == 0 {
						t.Fatalf("%s by %s: an empty page, %v", q, clock, err)
					}
					got = append(got, page...)
					if next == nil {
						break
					}
					after, err = search.ParseCursor(search.FormatCursor(*next))
					must(t, err)
					tr.Send(trailtest.Jobs("web1", stored, stored)...)
					stored++
				}
				if !slices.Equal(got, want) {
					t.Errorf("%s by %s: got %d events, want %d in order", q, clock, len(got), len(want))
				}
			}
		}
		if _, _, err := search.Page(t.Context(), tr.View(), search.Request{Query: parse(t, "")}, nil, 0); err == nil {
			t.Error("a page of no events was accepted")
		}
	})
}

func TestAwkwardTextIsFoundAsTheMatcherFindsIt(t *testing.T) {
	values := []string{
		"rm -rf /tmp", "RM  -RF", "100%", "1000", "a_b", "axb", `a\b`, `a\\b`, `a\%`, "a?b", "a[x]b", "it's",
		"Café", "CAFÉ", "cafe", "ΟΔΟΣ", "οδος", "οδοσ", "\u212a", "k", "İ", "ı", "i", "ß", "ẞ", "ſ", "s", "日本",
	}
	queries := []string{
		"", "rm -rf", `"rm -rf"`, "%", "_", `\`, `\\`, `\%`, "É", "Σ", "rm OR café", "NOT (a OR s)", "sender:*", "actor:*",
		"sender:*%", "sender:a_*", `sender:a\*`, "sender:a?*", "sender:a[*", "sender:caf*", "sender:*É",
		"raw:café OR k", "NOT (raw:rm sender:rm*)", "json.host:a*",
	}
	var elements []string
	for _, v := range values {
		elements = append(elements, trailtest.Element(v, "1", v))
		quoted := `"` + v + `"`
		if !slices.Contains([]rune(v), '\\') {
			queries = append(queries, quoted, "sender:"+quoted)
		}
	}
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(elements...)
		all := tr.Events("")
		if len(all) != len(values) {
			t.Fatalf("stored %d events", len(all))
		}
		for _, q := range queries {
			parsed := parse(t, q)
			want := slices.DeleteFunc(slices.Clone(all), func(e event.Event) bool { return !parsed.Match(&e, []byte(elements[e.Position])) })
			n, err := search.Count(t.Context(), tr.View(), search.Request{Query: parsed, Clock: event.Occurred})
			if got := tr.Events(q); err != nil || !slices.Equal(got, want) || n != int64(len(want)) {
				t.Errorf("%s: found %d and counted %d, want %d: %v", q, len(got), n, len(want), err)
			}
		}
	})
}

func TestAScanCrossesChunksAndFailsOnDamage(t *testing.T) {
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	tr.Send(trailtest.Jobs("web1", 0, 4199)...)
	r := search.Request{Query: parse(t, "raw:job"), Clock: event.Occurred}
	if n, err := search.Count(t.Context(), tr.View(), r); n != 4200 || err != nil {
		t.Errorf("counted %d, %v", n, err)
	}
	tr.Tamper("update delivery set body = nonce")
	if n, err := search.Count(t.Context(), tr.View(), r); err == nil {
		t.Errorf("counted %d in bytes that cannot be read", n)
	}
}
