package writer_test

import (
	"testing"
	"time"

	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

func TestMonthsSurviveClockJumps(t *testing.T) {
	for name, commit := range map[string]func(*testing.T, *trailtest.Trail){
		"with events": func(_ *testing.T, tr *trailtest.Trail) { tr.Send(element("h", "")) },
		"still empty": func(t *testing.T, tr *trailtest.Trail) { must(t, tr.Writer.Ping(t.Context())) },
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, tr *trailtest.Trail) {
				current := func() store.Month {
					months, err := tr.Reader.Months(t.Context())
					must(t, err)
					return months[len(months)-1]
				}
				want := current().Month
				for _, step := range []struct {
					name     string
					jump     time.Duration
					advances bool
				}{
					{"a year back", -365 * day, false},
					{"ten years on", 3650 * day, true},
					{"at once", 0, false},
					{"within a day", 23 * time.Hour, false},
					{"after a day", 2 * time.Hour, true},
					{"put right", -3286 * day, false},
					{"real time catches up", 100 * day, true},
				} {
					must(t, tr.Store.PrepareMonths(t.Context()))
					tr.Advance(step.jump)
					commit(t, tr)
					if step.advances {
						want = want.Next()
					}
					equal(t, step.name, current().Month, want)
				}
				tr.MustVerify()
			})
		})
	}
}
