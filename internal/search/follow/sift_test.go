package follow

import (
	"slices"
	"testing"

	"cairn/internal/query"
	"cairn/internal/testkit/trailtest"
)

func TestSiftingPassesOverNothingThatMayMatch(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Element("a", "damaged", "job"), trailtest.Element("b", "damaged", "job"))
		tr.Tamper("update delivery set body = $1", []byte("junk"))
		tr.Send(trailtest.Jobs("a", 1, 2500)...) // more than one run
		tr.Send(trailtest.Element("a", "other", "ls"))
		q, err := query.Parse("sender:a raw:job")
		trailtest.Must(t, err)
		var whole, damaged []int64
		for s := (Sifted{}); !s.CaughtUp; {
			s, err = Sift(t.Context(), tr.Reader, q, s.Next, true)
			trailtest.Must(t, err)
			for _, m := range s.Matches {
				if m.Omitted == "" {
					whole = append(whole, m.Position)
				} else {
					damaged = append(damaged, m.Position)
				}
			}
		}
		if !slices.Equal(damaged, span(0, 1)) || !slices.Equal(whole, span(2, 2502)) {
			t.Errorf("got %d whole, and the damaged %v", len(whole), damaged)
		}
	})
}

func TestDamageDoesNotLetThroughWhatTheColumnsRuleOut(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		tr.Send(trailtest.Element("7", "damaged", "job"), trailtest.Element("70", "damaged", "job"))
		tr.Tamper("update delivery set body = $1", []byte("junk"))
		for _, text := range []string{"sender:<10", `raw:job NOT sender:~"0$"`} {
			q, err := query.Parse(text)
			trailtest.Must(t, err)
			s, err := Sift(t.Context(), tr.Reader, q, 0, true)
			if err != nil || len(s.Matches) != 1 || s.Matches[0].Sender != "7" {
				t.Errorf("%s: got %+v, %v", text, s.Matches, err)
			}
		}
	})
}
