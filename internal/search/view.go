package search

import (
	"context"
	"errors"
	"slices"

	"cairn/internal/event"
	"cairn/internal/segment/archive"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// An Engine searches the archive's files, and no others that lie beside them. Its methods
// are a store.Reader's, where that has them.
type Engine interface {
	// Check fails unless the engine sees each of the files whole. The others would take one
	// that is missing for one with no match.
	Check(ctx context.Context, files []custody.File) error
	// Page is Newest, or Oldest if forwards.
	Page(ctx context.Context, files []custody.File, f store.Filter, forwards bool, after *store.Cursor, limit int, visit func(*event.Event) error) error
	// Extent also counts.
	Extent(ctx context.Context, files []custody.File, f store.Filter) (first, last event.Time, n int64, err error)
	CountBy(ctx context.Context, files []custody.File, f store.Filter, origin event.Time, step int64) (map[int64]int64, error)
	// Values visits each value of each of the columns, with how many events hold it.
	Values(ctx context.Context, files []custody.File, f store.Filter, columns []event.Column, visit func(column int, value string, n int64) error) error
	// Blocks lists in order each position / size at which f selects an event.
	Blocks(ctx context.Context, files []custody.File, f store.Filter, size int64) ([]int64, error)
}

// A View is a Trail for one request, within its reader's Scope. Each month is in just one
// place, where the trail's custody put it when the View was made, whatever is half removed or
// half restored. The Engine finds archived events, and their bytes come straight from the files.
type View struct {
	Ledger
	database *store.Reader
	custody  *custody.Cache
	state    *custody.State
	away     []store.AbsentMonths
	scope    Scope

	// archived is empty if the archive cannot be searched.
	archived []custody.Month
	engine   Engine
	files    *archive.Reader
	checked  map[event.Month]bool
	blocks   blocks
}

// NewView leaves archived months out if either files or engine is nil.
func NewView(ctx context.Context, c *custody.Cache, files *archive.Archive, engine Engine, scope Scope) (*View, error) {
	state, err := c.Get(ctx)
	if err != nil {
		return nil, err
	}
	v := &View{Ledger: c.Trail, database: c.Trail, custody: c, state: state, scope: scope, engine: engine, checked: map[event.Month]bool{}}
	for _, m := range state.Removed {
		if !m.Absent() {
			continue
		}
		if n := len(v.away); n > 0 && v.away[n-1].Last+1 == m.First {
			v.away[n-1].LastMonth, v.away[n-1].Last = m.Month, m.Last
		} else {
			v.away = append(v.away, store.AbsentMonths{FirstMonth: m.Month, LastMonth: m.Month, First: m.First, Last: m.Last})
		}
		if m.Files != nil && files != nil && engine != nil {
			v.archived = append(v.archived, m)
		}
	}
	if len(v.archived) > 0 {
		v.files = files.Open(filesOf(v.archived))
	}
	return v, nil
}

func filesOf(months []custody.Month) (files []custody.File) {
	for _, m := range months {
		files = append(files, m.Files...)
	}
	return files
}

// reaches reports whether f's times may select an event of m.
func reaches(f store.Filter, m custody.Month) bool {
	first, last := m.FirstOccurred, m.LastOccurred
	if f.Clock == store.Received {
		first, last = m.FirstReceived, m.LastReceived
	}
	return (f.From == nil || *f.From <= last) && (f.To == nil || *f.To > first)
}

// reached returns the archived months that f reaches.
func (v *View) reached(f store.Filter) []custody.Month {
	return slices.DeleteFunc(slices.Clone(v.archived), func(m custody.Month) bool { return !reaches(f, m) })
}

// stored is f for the database.
func (v *View) stored(f store.Filter) store.Filter {
	f.Without = v.away
	return f
}

// hinted is f for the engine, which matches the hint against the true bytes.
func (v *View) hinted(f store.Filter) store.Filter {
	f.Hint = v.scope.widen(f.Hint)
	return f
}

// ask calls the engine with the months' files, unless there are none.
func (v *View) ask(ctx context.Context, months []custody.Month, question func([]custody.File) error) error {
	if len(months) == 0 {
		return nil
	}
	if unchecked := slices.DeleteFunc(slices.Clone(months), func(m custody.Month) bool { return v.checked[m.Month] }); len(unchecked) > 0 {
		if err := v.engine.Check(ctx, filesOf(unchecked)); err != nil {
			return err
		}
		for _, m := range unchecked {
			v.checked[m.Month] = true
		}
	}
	return question(filesOf(months))
}

// ErrMoved means that an answer may lack events, and that another View's would not.
var ErrMoved = errors.New("a month was archived or dropped during the request; try again")

// settled returns the outcome of a read, unless a month that it wanted has left meanwhile.
// Nothing is removed before its retention event, so looking afterwards is enough.
func (v *View) settled(ctx context.Context, outcome error, wanted func(custody.Month) bool) error {
	now, err := v.custody.Get(ctx)
	if err != nil {
		return err
	}
	for _, m := range now.Removed {
		was := v.state.Month(m.Month)
		if now != v.state && m.Absent() && wanted(m) && (was == nil || !was.Absent() || !slices.Equal(was.Files, m.Files)) {
			return ErrMoved
		}
	}
	return outcome
}

func reachedBy(f store.Filter) func(custody.Month) bool {
	return func(m custody.Month) bool { return reaches(f, m) }
}
