package importer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cairn/internal/config"
)

func TestAWrapperOverTheLimitGivesTheSameEvents(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		kind          string
		records       *string
		before, after string
	}{
		{"json", nil, `{"Records":[`, `]}`},
		{"json", nil, "{\r\n  \"links\": [{\"a\": {}}],\r\n  \"value\": [\r\n", "\r\n  ],\r\n  \"next\": \"]}\"\r\n}\r\n"},
		{"json", nil, `[{"items":[{"type":"first"}]}, {"items":[`, `]}, {"items":[{"type":"last"}]}]`},
		{"json", new("data.events"), `{"type":"hook","data":{"n":1,"events":[`, `],"m":2}}`},
		{"hec", nil, `{"Records":[`, `]}`},
		{"kubernetes", nil, `{"kind":"EventList","items":[`, `]}`},
	} {
		// Both the length that a stream holds at once, and the limit just under it, must be passed.
		for _, count := range []int{200, 4000} {
			var items []string
			for i := range count {
				items = append(items, fmt.Sprintf(`{"type":"t","auditID":"%d","pad":["%s"]}`, i, strings.Repeat("x", random.IntN(200))))
			}
			content := c.before + strings.Join(items, ",\n    ") + c.after
			s := config.Source{Name: "app", Kind: c.kind, Mapping: config.Mapping{Records: c.records}}
			held, _ := record(t, s, 10<<20, content+content)
			streamed, skipped := record(t, s, 10<<10, content+content)
			if len(held.bytes) < 2*count || !slices.Equal(held.bytes, streamed.bytes) || skipped != nil {
				t.Fatalf("%s: %d events when held, %d when streamed; skipped %q", c.before, len(held.bytes), len(streamed.bytes), skipped)
			}
			for i, e := range held.events {
				if keyParts(e) != keyParts(streamed.events[i]) {
					t.Fatalf("%s: event %d has two identities", c.before, i)
				}
			}
		}
	}
}

func TestWhatALongObjectLosesIsNamed(t *testing.T) {
	items := strings.Repeat("  {\"type\":\"t\"},\n", 30_000) + "  {}"
	for _, c := range []struct {
		content string
		events  int
		skipped string
	}{
		{`{"actor":"pat","items":[` + items + "]}\n{}", 1, "f:1-30001: it is over the limit"},
		{`{"items":[` + items + "],\n\"actor\":\"pat\"}\n{}", 30_002, "f:30002: the records in the first array"},
		{`{"items":[` + items + "],\"more\":[{\"type\":\"t\"}]}", 30_001, "f:30001: the records in the first array"},
		{`{"items":[` + items + "]", 30_001, "the JSON ends early"},
		{`{"items":[` + items + ",", 30_001, "f:30001: "},
	} {
		r, skipped := record(t, config.Source{Name: "app", Kind: "json"}, 10<<10, c.content)
		if len(r.events) != c.events || len(skipped) != 1 || !strings.Contains(skipped[0], c.skipped) {
			t.Errorf("…%s: got %d events, and skipped %q", c.content[len(c.content)-30:], len(r.events), skipped)
		}
	}
}

func TestEqualRecordsInAndOutOfWrappersAreAllKept(t *testing.T) {
	load := jsonImporter(t)
	const content = `{"type":"t"} {"Records":[{"type":"t"},{"type":"t"}]} {"Records":[{"type":"t"}]} {"type":"t"}`
	for _, want := range []string{"5 new, 0 old, <nil>", "0 new, 5 old, <nil>"} {
		if got := load("", content); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
