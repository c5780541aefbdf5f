package selfcheck

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/query/sieve"
	"cairn/internal/retention/redact"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

var must = trailtest.Must

// answers is all that each sort of search says.
func answers(t *testing.T, tr *trailtest.Trail, r search.Request) string {
	var positions []int64
	for after := (*store.Cursor)(nil); ; {
		page, next, err := search.Page(t.Context(), tr.Reader, r, after, 2)
		must(t, err)
		for _, e := range page {
			positions = append(positions, e.Position)
		}
		after = next
		if next == nil {
			break
		}
	}
	must(t, search.Each(t.Context(), tr.Reader, r, func(r search.Record) error { positions = append(positions, r.Position); return nil }))
	n, err := search.Count(t.Context(), tr.Reader, r)
	must(t, err)
	h, err := search.CountOverTime(t.Context(), tr.Reader, r, 3)
	must(t, err)
	top, err := search.Top(t.Context(), tr.Reader, r, store.RolledUp, 3)
	must(t, err)
	return fmt.Sprint(positions, n, h, top)
}

func TestSievesChangeNoAnswer(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		const blocks = 10
		elements := trailtest.Jobs("h", 0, blocks*sieve.Block+9)
		for _, position := range []int{0, 5*sieve.Block - 1, len(elements) - 1} {
			elements[position] = trailtest.Element("h", fmt.Sprint(position), "cat Zebracorn")
		}
		c := checker(tr)
		tr.Send(elements[:1500]...)
		var requests []search.Request
		for _, q := range []string{"zebracorn", "raw:ZEBRAcorn", "json.event.process.args:*bracorn", "absent OR id:9000", "nowhere"} {
			parsed, err := query.Parse(q)
			must(t, err)
			requests = append(requests, search.Request{Query: parsed, Clock: store.Occurred})
		}

		// Blocks are finished across checks.
		c.newSieves = c.siever()
		next, _ := c.checkNew(t.Context(), 0)
		tr.Advance(time.Hour)
		later := tr.Now()
		tr.Send(elements[1500:]...)
		requests = append(requests, search.Request{Query: requests[0].Query, Clock: store.Received, From: &later})
		var before []string
		for _, r := range requests {
			before = append(before, answers(t, tr, r))
		}
		c.checkNew(t.Context(), next)
		for i, r := range requests {
			ranges, err := tr.Reader.Candidates(t.Context(), store.Filter{Hint: r.Query.Root, Clock: r.Clock, From: r.From})
			must(t, err)
			if ranges == nil || answers(t, tr, r) != before[i] {
				t.Errorf("request %d, within %v: got %s, want %s", i, ranges, answers(t, tr, r), before[i])
			}
		}
		common, _ := query.Parse("raw:syscall")
		if ranges, err := tr.Reader.Candidates(t.Context(), store.Filter{Hint: common.Root}); ranges != nil || err != nil {
			t.Errorf("a common word is looked for in %v, %v", ranges, err)
		}

		// A redacted word leaves its sieve too.
		_, err := redact.Event(t.Context(), tr.Owner(), tr.Reader, redact.Request{Position: 0, Reason: "a password"})
		must(t, err)
		whole := c.checkAll(t.Context())
		all, err := tr.Reader.Sieves(t.Context(), 0, 99)
		must(t, err)
		if first := all[slices.IndexFunc(all, func(s sieve.Sieve) bool { return s.Block == 0 })]; !whole || len(all) != blocks ||
			sieve.For(requests[0].Query.Root)((*[sieve.Size]byte)(first.Bits)) {
			t.Errorf("%d sieves, and %+v", len(all), c.Status())
		}

		tr.Tamper("update sieve set bits = $1 where block = 4", make([]byte, sieve.Size))
		tr.Tamper("update sieve set last_occurred = 0 where block = 7")
		tr.Tamper("insert into sieve values (10, 0, 0, 0, 0, $1)", []byte{})
		if d := tr.Verify().Damage; len(d) != 3 || d[0].Fault != event.FaultBadSieve || d[0].First != 4*sieve.Block {
			t.Errorf("got %v", d)
		}
		c.checkAll(t.Context())
		tr.Tamper("delete from sieve")
		if !c.checkAll(t.Context()) || len(tr.Findings(event.Resolved)) != 1 {
			t.Errorf("got %+v", c.Status())
		}
	})
}
