package redact_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cairn/internal/retention"
	"cairn/internal/retention/redact"
	"cairn/internal/store/custody"
	"cairn/internal/testkit/trailtest"
)

func describe(t *testing.T, s *custody.State) string {
	text, err := json.Marshal(s)
	must(t, err)
	return fmt.Sprint(s.Last, s.Read, string(text))
}

// The cache adds new redactions to what it has, and must end where a fresh reading does.
func TestTheCachedCustodyIsAlwaysThatOfAFreshReading(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		const events = 24
		for first := 0; first < events; first += 6 {
			tr.Send(trailtest.Jobs("a", first, first+5)...)
		}
		random := rand.New(rand.NewPCG(21, 4))
		earlier := map[*custody.State]string{}
		for step, positions := range slices.Collect(slices.Chunk(random.Perm(events), 3)) {
			var requests []redact.Request
			for _, position := range positions {
				requests = append(requests, redact.Request{Position: int64(position), By: "pat", Reason: "a password"})
			}
			_, err := eraser(tr).Erase(t.Context(), requests)
			must(t, err)
			if step == 4 {
				_, err := retention.PlaceHold(t.Context(), tr.Writer, custody.Hold{From: 202001, To: 202001, Reason: "long ago"})
				must(t, err)
			}
			cached, err := tr.Reader.Custody(t.Context())
			must(t, err)
			fresh, err := custody.Load(t.Context(), tr.Reader)
			must(t, err)
			if describe(t, cached) != describe(t, fresh) {
				t.Fatalf("step %d: the cache has\n%s\nand the trail\n%s", step, describe(t, cached), describe(t, fresh))
			}
			earlier[cached] = describe(t, cached)
		}
		for state, was := range earlier {
			if describe(t, state) != was {
				t.Error("a state that had been handed out has changed")
			}
		}
		tr.MustVerify()
	})
}

func TestEachResultNamesItsOwnRecord(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(typed("x"), job(1), typed("y"))
	outcome, err := list(t, eraser(tr), "hunter2", "a password", 0).Erase()
	must(t, err)
	var got []string
	for _, result := range outcome.Results {
		record, err := tr.Reader.Event(t.Context(), result.Record)
		must(t, err)
		got = append(got, record.Type+" of "+record.Target)
	}
	if strings.Join(got, ", ") != "redaction of 0, redaction of 2" {
		t.Errorf("got %q", got)
	}
}
