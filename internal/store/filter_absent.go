package store

import "cairn/internal/event"

// AbsentMonths is a run of months that have left the database, and their positions. A search
// must exclude them, because some rows and rollups remain while one is being removed or restored.
type AbsentMonths struct {
	FirstMonth, LastMonth event.Month
	First, Last           int64
}

// The "+ 0" keeps a planner on the index that it would otherwise use.
func (c *condition) withoutRows(f Filter) {
	for _, a := range f.Without {
		c.add(" and position + 0 not between ? and ?", a.First, a.Last)
	}
}

func (c *condition) withoutRollups(f Filter) {
	for _, a := range f.Without {
		c.add(" and month + 0 not between ? and ?", int64(a.FirstMonth), int64(a.LastMonth))
	}
}
