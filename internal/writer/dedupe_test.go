package writer_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/source/corvo"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

func timed(sender, id, written, content string) string {
	return fmt.Sprintf(`{"id":%q,"host":%q,"event":{"@timestamp":%q,"v":%q}}`, id, sender, written, content)
}

func TestDedupe(t *testing.T) {
	const early, late = "2026-01-05T10:00:00Z", "2026-01-05T11:00:00Z"
	long := strings.Repeat("f", 8191)
	cases := []struct {
		name             string
		first, second    [3]string // id, time, content
		stored, conflict bool
	}{
		{"same", [3]string{"1", early}, [3]string{"1", early}, false, false},
		{"other content", [3]string{"1", early}, [3]string{"1", early, "x"}, true, true},
		{"id reused after a boot", [3]string{"1", early}, [3]string{"1", late}, true, false},
		{"out of order", [3]string{"2", late}, [3]string{"1", early}, true, false},
		{"no id", [3]string{"", early}, [3]string{"", early}, true, false},
		{"bad time", [3]string{"1", "soon"}, [3]string{"1", "soon"}, false, false},
		{"bad time, other content", [3]string{"1", "soon"}, [3]string{"1", "soon", "x"}, true, true},
		{"year 0", [3]string{"1", "0000-01-01T00:00:00Z"}, [3]string{"1", "0000-01-01T00:00:00Z"}, false, false},
		{"year 99999", [3]string{"1", "99999-01-01T00:00:00Z"}, [3]string{"1", "99999-01-01T00:00:00Z"}, false, false},
		{"same long id", [3]string{long + "0", early}, [3]string{long + "0", early}, false, false},
		{"long ids", [3]string{long + "0", early}, [3]string{long + "1", early}, true, false},
	}
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		other := tr.Join()
		after := func(between func()) func(a, b []string) {
			return func(a, b []string) { tr.Send(a...); between(); tr.Send(b...) }
		}
		for way, send := range map[string]func(a, b []string){
			"batch": func(a, b []string) { tr.Send(slices.Concat(a, b)...) },
			"group": func(a, b []string) {
				_, errs := tr.Writer.Together(tr.Batch(a...), tr.Batch(b...))
				must(t, errors.Join(errs...))
			},
			"commits":   after(func() {}),
			"restart":   after(tr.Start),
			"months":    after(func() { must(t, tr.Store.PrepareMonths(t.Context())); tr.Advance(32 * day) }),
			"sealed":    func(a, b []string) { tr.Send(a...); tr.Seal(); tr.Send(b...); tr.Seal() },
			"instances": func(a, b []string) { tr.Send(a...); other.Send(b...) },
		} {
			var a, b []string
			for _, c := range cases {
				a = append(a, timed(way+c.name, c.first[0], c.first[1], c.first[2]))
				b = append(b, timed(way+c.name, c.second[0], c.second[1], c.second[2]))
			}
			send(a, b)
			// Only the two with no id are stored again.
			equal(t, way+" again", tr.Send(slices.Concat(b, a)...), result(2, 2*len(cases)-2))
			open := tr.Findings(event.Open)
			for i, c := range cases {
				want := []string{a[i]}
				if c.stored {
					want = append(want, b[i])
				}
				if c.first[0] == "" {
					want = append(want, want...)
				}
				equal(t, way+", "+c.name, column(tr, fmt.Sprintf("sender:%q", way+c.name), func(e event.Event) string { return string(tr.Bytes(e)) }), want)
				equal(t, way+", "+c.name+": conflict", slices.ContainsFunc(open, func(f event.Finding) bool { return f.Sender == way+c.name }), c.conflict)
			}
		}
		tr.MustVerify()
	})
}

func TestIdentityIsWithinASource(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		for _, name := range []string{"one", "two"} {
			d := &event.Delivery{Source: name, Body: trailtest.Array(timed("h", "1", "soon", ""))}
			equal(t, name, tr.Submit(tr.Prepare(corvo.Kind{}, d)), result(1, 0))
			equal(t, name+" again", tr.Submit(tr.Prepare(corvo.Kind{}, d)), result(0, 1))
		}
		var deliveries int
		must(t, tr.Store.DB.QueryRowContext(t.Context(), "select count(*) from delivery").Scan(&deliveries))
		equal(t, "deliveries", deliveries, 2)
		e := tr.Events("")[0]
		equal(t, "a bad time", e.OccurredAt, e.ReceivedAt)
	})
}

func TestAgreesWithASet(t *testing.T) {
	type record struct{ sender, id, written, content string }
	pick := rapid.SampledFrom[[]string]
	records := rapid.Custom(func(t *rapid.T) record {
		return record{
			pick([]string{"a", "b"}).Draw(t, "sender"), pick([]string{"1", "2", ""}).Draw(t, "id"),
			pick([]string{"2026-01-05T10:00:00Z", "2026-01-05T10:00:01Z", "1960-01-01T00:00:00Z", "bad"}).Draw(t, "time"),
			pick([]string{"x", "y", "z"}).Draw(t, "content"),
		}
	})
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		instances, runs := []*trailtest.Trail{tr, tr.Join()}, 0
		rapid.Check(t, func(rt *rapid.T) {
			runs++
			prefix := fmt.Sprintf("run%d-", runs)
			seen, conflicts, gotConflicts := map[record]bool{}, map[string]int{}, map[string]int{}
			var want []string
			for _, group := range rapid.SliceOfN(rapid.SliceOfN(rapid.SliceOfN(records, 0, 6), 1, 3), 1, 4).Draw(rt, "groups") {
				instance := instances[rapid.IntRange(0, 1).Draw(rt, "instance")]
				if rapid.IntRange(0, 3).Draw(rt, "seal") == 0 {
					tr.Seal()
				}
				var batches []*writer.Batch
				stored := -len(want)
				for _, batch := range group {
					var elements []string
					for _, r := range batch {
						text, identity := timed(prefix+r.sender, r.id, r.written, r.content), record{r.sender, r.id, r.written, ""}
						elements = append(elements, text)
						if seen[r] {
							continue
						}
						want = append(want, text)
						if seen[identity] {
							conflicts[prefix+r.sender]++
						}
						seen[r], seen[identity] = r.id != "", r.id != ""
					}
					batches = append(batches, instance.Batch(elements...))
				}
				stored += len(want)
				results, errs := instance.Writer.Together(batches...)
				for _, r := range results {
					stored -= r.Stored
				}
				if err := errors.Join(errs...); err != nil || stored != 0 {
					rt.Fatalf("the results are %v: %v", results, err)
				}
			}
			got := column(tr, "sender:"+prefix+"*", func(e event.Event) string { return string(tr.Bytes(e)) })
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				rt.Fatalf("stored %q, want %q", got, want)
			}
			for _, f := range tr.Findings(event.Open) {
				var n int
				if _, err := fmt.Sscan(f.Detail, &n); err == nil && strings.HasPrefix(f.Sender, prefix) {
					gotConflicts[f.Sender] = n
				}
			}
			if fmt.Sprint(gotConflicts) != fmt.Sprint(conflicts) {
				rt.Fatalf("the conflicts are %v, want %v", gotConflicts, conflicts)
			}
		})
		tr.MustVerify()
	})
}
