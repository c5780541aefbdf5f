package search

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/segment/archive"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A View is the Trail that one request reads. It joins the database to the archive, and keeps
// within the reader's Scope. The Engine finds archived events, and their bytes come straight
// from the archive's files.
//
// Each month is read from one place only: where the trail's custody put it when the View was
// made. So a month that is half removed or half restored is neither counted twice nor cut short.
type View struct {
	Ledger
	database Trail
	scope    Scope

	custody *custody.Cache
	// state is the custody as it was when the View was made.
	state *custody.State
	// absent holds the months that had left the database then. Any rows of theirs are ignored.
	absent []store.AbsentMonths

	// archived holds the months that are read from the archive. It is empty if the archive
	// cannot be searched.
	archived []custody.Month
	engine   Engine
	files    *archive.Reader
	// checked holds the months whose files the engine is known to see.
	checked map[event.Month]bool
	// blocks is the engine's latest answer to Blocks.
	blocks matchingBlocks
}

// NewView returns a View of the trail as it is now. The View leaves out archived months if
// either files or engine is nil.
func NewView(ctx context.Context, c *custody.Cache, files *archive.Archive, engine Engine, scope Scope) (*View, error) {
	state, err := c.Get(ctx)
	if err != nil {
		return nil, err
	}
	v := &View{
		Ledger:   c.Trail,
		database: c.Trail,
		scope:    scope,
		custody:  c,
		state:    state,
		engine:   engine,
		checked:  map[event.Month]bool{},
	}
	canSearchArchive := files != nil && engine != nil
	for _, m := range state.Removed {
		if !m.Absent() {
			continue
		}
		v.addAbsent(m)
		if canSearchArchive && m.Files != nil {
			v.archived = append(v.archived, m)
		}
	}
	if len(v.archived) > 0 {
		v.files = files.Open(filesOf(v.archived))
	}
	return v, nil
}

// addAbsent adds a month to v.absent. Months that follow one another share an entry.
func (v *View) addAbsent(m custody.Month) {
	if len(v.absent) > 0 {
		previous := &v.absent[len(v.absent)-1]
		if previous.Last+1 == m.First {
			previous.LastMonth = m.Month
			previous.Last = m.Last
			return
		}
	}
	v.absent = append(v.absent, store.AbsentMonths{FirstMonth: m.Month, LastMonth: m.Month, First: m.First, Last: m.Last})
}

func filesOf(months []custody.Month) (files []custody.File) {
	for _, m := range months {
		files = append(files, m.Files...)
	}
	return files
}

// overlaps reports whether f's times may select an event of m.
func overlaps(f store.Filter, m custody.Month) bool {
	first, last := m.FirstOccurred, m.LastOccurred
	if f.Clock == store.Received {
		first, last = m.FirstReceived, m.LastReceived
	}
	return (f.From == nil || *f.From <= last) && (f.To == nil || *f.To > first)
}

// archivedMonths returns those of the archived months that f's times overlap.
func (v *View) archivedMonths(f store.Filter) []custody.Month {
	var months []custody.Month
	for _, m := range v.archived {
		if overlaps(f, m) {
			months = append(months, m)
		}
	}
	return months
}

// forDatabase returns f without the months that have left the database.
func (v *View) forDatabase(f store.Filter) store.Filter {
	f.Without = v.absent
	return f
}

// forEngine returns f with its hint widened, because the engine matches the hint against the
// true bytes, whatever the reader's scope.
func (v *View) forEngine(f store.Filter) store.Filter {
	f.Hint = v.scope.widen(f.Hint)
	return f
}

// checkedFiles returns the files of the months, once the engine is known to see them all.
func (v *View) checkedFiles(ctx context.Context, months []custody.Month) ([]custody.File, error) {
	var unchecked []custody.Month
	for _, m := range months {
		if !v.checked[m.Month] {
			unchecked = append(unchecked, m)
		}
	}
	if len(unchecked) > 0 {
		if err := v.engine.Check(ctx, filesOf(unchecked)); err != nil {
			return nil, err
		}
	}
	for _, m := range unchecked {
		v.checked[m.Month] = true
	}
	return filesOf(months), nil
}
