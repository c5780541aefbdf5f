package verify

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
)

// rollups compares the rollup table with the events without holding either. Each
// count is weighted by a hash of its key, under a seed that nobody can foresee.
// The table adds and the events subtract, so every sum should end at zero.
type rollups struct {
	occurred, received maphash.Seed
	sums               map[rollupGroup]uint64
	// highest is the greatest count. One that is absurd could wrap a sum to zero.
	highest uint64
}

// A rollupGroup is as closely as a difference is named. A group with only a month
// takes all that come after the first maxGroups.
type rollupGroup struct {
	month event.Month
	hour  store.Hour
	field string
}

const (
	maxGroups      = 1 << 18
	maxDifferences = 20
)

func newRollups() *rollups {
	return &rollups{occurred: maphash.MakeSeed(), received: maphash.MakeSeed(), sums: map[rollupGroup]uint64{}}
}

func (s *rollups) add(r store.Rollup, sign int64) {
	group := rollupGroup{r.Month, r.Hour, r.Field}
	if len(s.sums) >= maxGroups {
		if _, known := s.sums[group]; !known {
			group = rollupGroup{month: r.Month}
		}
	}
	s.sums[group] += uint64(sign*r.Occurred)*maphash.Comparable(s.occurred, r.RollupKey) +
		uint64(sign*r.Received)*maphash.Comparable(s.received, r.RollupKey)
}

func (s *rollups) addStored(r store.Rollup) {
	s.highest = max(s.highest, uint64(r.Occurred), uint64(r.Received))
	s.add(r, 1)
}

func (s *rollups) subtract(e *event.Event) { store.RollUp(e, func(r store.Rollup) { s.add(r, -1) }) }

// checkRollups reports the groups whose counts differ from the events. It says nothing if
// there are other failures, because those would cause differences too.
func (v *verifier) checkRollups() {
	if len(v.report.Damage)+len(v.report.Problems) > 0 {
		return
	}
	maps.DeleteFunc(v.rollups.sums, func(g rollupGroup, sum uint64) bool {
		m := v.custody.Month(g.month)
		return sum == 0 || m != nil && m.Absent()
	})
	groups := slices.SortedFunc(maps.Keys(v.rollups.sums), func(a, b rollupGroup) int {
		return cmp.Or(cmp.Compare(a.month, b.month), cmp.Compare(a.hour, b.hour), cmp.Compare(a.field, b.field))
	})
	for _, g := range groups[:min(len(groups), maxDifferences)] {
		v.report.addProblem(g.problem())
	}
	switch {
	case len(groups) > maxDifferences:
		v.report.addProblem(event.Problem{Kind: event.ProblemMoreRollups, Count: int64(len(groups) - maxDifferences)})
	case len(groups) == 0 && v.rollups.highest > uint64(v.snapshot.Head.End):
		v.report.addProblem(event.Problem{Kind: event.ProblemImpossibleRollup})
	}
}

func (g rollupGroup) problem() event.Problem {
	if g == (rollupGroup{month: g.month}) {
		return event.Problem{Kind: event.ProblemRollupOfMonth, Month: g.month}
	}
	return event.Problem{Kind: event.ProblemRollupOfHour, Month: g.month, Hour: g.hour.Start(), Field: g.field}
}
