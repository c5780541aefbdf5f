package search

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"cairn/internal/event"
	"cairn/internal/segment"
	"cairn/internal/segment/archive"
	"cairn/internal/store/custody"
)

// A View is what one request reads. It joins the database to the archive, and keeps within the
// reader's Scope.
//
// Each month is read from one place only: where the trail's custody put it when the View was
// made. So a month that is half removed or half restored is neither counted twice nor cut short.
type View struct {
	Ledger
	trail Trail
	scope Scope
	// options are those that it was made with.
	options Options
	// ingestPressed may be nil.
	ingestPressed func() bool

	// state is the custody as it was when the View was made.
	state *custody.State
	// archived holds the months that are read from the archive, and files their files. Both are
	// empty if no archive is configured.
	archived    []custody.Month
	files       segment.Files
	engine      Engine
	engineState engineState

	mu sync.Mutex
	// unread holds the positions that a search has found missing or damaged.
	unread event.Ranges
	// unchecked holds those whose rows it has used, and could not compare with the ledger.
	unchecked event.Ranges
	// unvouched says that a search has used a catalogue that could not be checked.
	unvouched bool
}

// Options say what a View reads besides the database, and for whom.
type Options struct {
	// Archive is nil to leave archived months out. Engine may be nil.
	Archive *archive.Archive
	Engine  Engine
	Scope   Scope
	// IngestPressed, if set, reports whether searches should leave half of the cores to ingest.
	IngestPressed func() bool
}

// NewView returns a View of the trail as it is now.
func NewView(ctx context.Context, trail Trail, o Options) (*View, error) {
	state, err := trail.Custody(ctx)
	if err != nil {
		return nil, err
	}
	v := &View{Ledger: trail, trail: trail, scope: o.Scope, state: state, options: o, ingestPressed: o.IngestPressed}
	if o.Engine != nil {
		v.engine = confinedEngine{o.Engine, o.Scope}
	}
	v.engineState.checked = map[event.Month]bool{}
	for _, m := range state.Removed {
		if m.Absent() && m.Files != nil && o.Archive != nil {
			v.archived = append(v.archived, m)
			v.files = append(v.files, o.Archive.Open(m.Files)...)
		}
	}
	for _, f := range v.files {
		f.IndexDamaged = func() { trail.NoteDamage(f.First) }
	}
	return v, nil
}

// parts returns, in order of position, the parts that may hold a match at a position from up to,
// but not including, to. A row that no checkpoint covers is in none.
func (v *View) parts(ctx context.Context, r Request, from, to int64) ([]segment.Part, error) {
	signed, err := v.trail.Signed(ctx)
	if err != nil {
		return nil, err
	}
	to = min(to, cmp.Or(r.Before, to))
	wanted := signed.Within(from, to-1)
	parts, err := v.databaseParts(ctx, r, wanted.Minus(v.state.Absent()))
	parts = append(parts, v.archiveParts(r, wanted)...)
	slices.SortFunc(parts, func(a, b segment.Part) int { return cmp.Compare(a.First, b.First) })
	return parts, err
}

func (v *View) databaseParts(ctx context.Context, r Request, positions event.Ranges) ([]segment.Part, error) {
	if len(positions) == 0 {
		return nil, nil
	}
	plan, err := v.trail.Plan(ctx, positions)
	if err != nil {
		return nil, err
	}
	v.noteUnread(plan.Missing)
	v.mu.Lock()
	v.unvouched = v.unvouched || !plan.Vouched
	v.mu.Unlock()
	possible := func(source string) bool { return v.scope.Sources.Has(source) && MayHaveSource(r.Query.Root, source) }
	return slices.DeleteFunc(plan.Parts, func(p segment.Part) bool {
		return !r.overlaps(p.Times) || p.Sources != nil && !slices.ContainsFunc(p.Sources, possible)
	}), nil
}

func (v *View) archiveParts(r Request, positions event.Ranges) (parts []segment.Part) {
	for _, m := range v.archived {
		for _, f := range m.Files {
			times := cmp.Or(f.Times, m.Times())
			if !r.overlaps(times) {
				continue
			}
			for _, run := range positions.Within(f.First, f.Last) {
				parts = append(parts, segment.Part{First: run[0], Last: run[1], Times: times, File: v.files.At(f.First), Archived: true})
			}
		}
	}
	return parts
}

// noteUnread records positions that an answer lacks, and has the server check them.
func (v *View) noteUnread(positions event.Ranges) { v.noteDamage(&v.unread, positions) }

// noteUnchecked does the same for positions that an answer has taken on trust.
func (v *View) noteUnchecked(positions event.Ranges) { v.noteDamage(&v.unchecked, positions) }

func (v *View) noteDamage(noted *event.Ranges, positions event.Ranges) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, run := range positions {
		noted.Add(run[0], run[1])
		v.trail.NoteDamage(run[0])
	}
}

func (v *View) hasUnread(first, last int64) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.unread.Within(first, last)) > 0
}
