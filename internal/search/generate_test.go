package search_test

import (
	"encoding/json"
	"strings"
	"time"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/source/corvo"
	"cairn/internal/testkit/trailtest"
)

// awkward draws the characters that SQL and Unicode treat specially.
var awkward = rapid.StringOfN(rapid.SampledFrom([]rune("aAkK\u212a%_\\*?[]'\" éÉΣσςİıiß\x00")), 0, 3, -1)

// values are for the tests to tell apart.
var values = []string{
	"10.1.2.3", "::ffff:10.1.2.3", "::FFFF:a01:203", "10.1.2.3:22", "110.1.2.3", "[2001:DB8::1]:443", "10.0.0.0/8",
	"403.0", "1e3", "-1", "4294967295", "9007199254740993", ">=403",
}

var tests = []string{
	"10.0.0.0/8", "10.1.2.3/32", "0.0.0.0/0", "2001:db8::/32", ">=403", "<1000", ">9007199254740992",
	`~"^10\."`, `~"(?i)k"`, `~"%|_"`, `~"^$"`, `~"\x00"`, `~"\\"`, `~"é"`,
}

var noon = event.ParseTime("2026-01-05T12:00:00Z")

// around draws times that often lie on the edge of an hour, or just beside it.
func around(centre event.Time) *rapid.Generator[event.Time] {
	return rapid.Custom(func(t *rapid.T) event.Time {
		within := rapid.SampledFrom([]time.Duration{0, 0, -time.Microsecond, time.Microsecond, 17 * time.Minute, 40 * time.Minute})
		return centre.Add(time.Duration(rapid.IntRange(-6, 6).Draw(t, "hours"))*time.Hour + within.Draw(t, "within"))
	})
}

// fillAwkwardly stores the same events on every run, from two sources, over two
// months of arrival, by a clock that steps back.
func fillAwkwardly(tr *trailtest.Trail) {
	n := 0
	for i, step := range []time.Duration{0, 50 * time.Minute, 3 * time.Hour, -5 * time.Hour, time.Hour, 40 * 24 * time.Hour, -40 * 24 * time.Hour} {
		tr.Advance(step)
		var elements []string
		for range 40 {
			n++
			at := around(noon).Example(n)
			if odd := []event.Time{event.MinTime, event.MaxTime, -1, 1, tr.Now()}; n%40 == 0 && n/40 <= len(odd) {
				at = odd[n/40-1]
			}
			actor := awkward.Example(n % 9)
			if n%2 == 0 {
				actor = values[n/2%len(values)]
			}
			element, _ := json.Marshal(map[string]any{"host": awkward.Example(n), "value": values[n%len(values)], "event": map[string]any{
				"@timestamp": at, "result": []string{"success", "fail", ""}[n%3],
				"summary": map[string]any{"actor": map[string]any{"primary": actor}},
				"process": map[string]any{"args": []string{awkward.Example(2 * n), awkward.Example(3 * n)}},
			}})
			elements = append(elements, string(element))
		}
		tr.Submit(tr.Prepare(corvo.Kind{}, &event.Delivery{
			Source: []string{"agents", "other"}[i%2], Kind: "corvo", Via: event.ViaHTTP, Body: trailtest.Array(elements...),
		}))
	}
}

func anyQuery(t *rapid.T, depth int) string {
	value := func() string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(awkward.Filter(func(s string) bool { return s != "" }).Draw(t, "value")) + `"`
	}
	switch kind := rapid.IntRange(0, 3+min(depth, 1)*3).Draw(t, "kind"); kind {
	case 0:
		return value()
	case 1:
		return rapid.SampledFrom([]string{"actor:", "actor:", "source:", "json.value:", "json.event.process.args:"}).Draw(t, "name") + rapid.SampledFrom(tests).Draw(t, "test")
	case 2, 3:
		return rapid.SampledFrom([]string{"sender:", "actor:", "text:", "raw:", "json.host:"}).Draw(t, "name") + value()
	case 4:
		return "NOT " + anyQuery(t, depth-1)
	default:
		return "(" + anyQuery(t, depth-1) + []string{" ", " OR "}[kind-5] + anyQuery(t, depth-1) + ")"
	}
}

// anyRequest draws a query that counts, columns or bytes answer, and times for it.
func anyRequest(t *rapid.T, now event.Time) (r request) {
	q := rapid.SampledFrom([]string{"", "NOT source:cairn", "source:oth*", `NOT source:~"^o"`, "source:agents OR source:none", "?", "?", "?"}).Draw(t, "q")
	if q == "?" {
		q = anyQuery(t, 2)
	}
	var err error
	r.Query, err = query.Parse(q)
	if err != nil {
		t.Fatal(err)
	}
	times := around(noon)
	r.Clock = rapid.SampledFrom([]event.Clock{event.Occurred, event.Received}).Draw(t, "clock")
	if r.Clock == event.Received {
		times = around(event.At(now.Std().Truncate(time.Hour)))
	}
	times = rapid.OneOf(times, times, times, rapid.SampledFrom([]event.Time{event.MinTime, event.MaxTime, 1}))
	r.From, r.To = rapid.Ptr(times, true).Draw(t, "from"), rapid.Ptr(times, true).Draw(t, "to")
	if r.From != nil && r.To != nil && *r.From > *r.To {
		r.From, r.To = r.To, r.From
	}
	return r
}
