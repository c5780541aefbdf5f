package search

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// An extent is the times of the first and the last of some events.
type extent struct{ first, last event.Time }

// noExtent is that of no event. Joining another with it gives that other.
var noExtent = extent{first: event.MaxTime, last: event.MinTime}

func (e extent) empty() bool { return e.first > e.last }

func (e extent) join(other extent) extent {
	return extent{first: min(e.first, other.first), last: max(e.last, other.last)}
}

func (m matches) extent(clock event.Clock) (extent, error) {
	if m.all {
		first, last := m.batch.Summary().On(clock)
		return extent{first, last}, nil
	}
	times, err := m.batch.Times(clock)
	if err != nil {
		return noExtent, err
	}
	found := noExtent
	for row := range m.rows.EachSet() {
		at := event.Time(times[row])
		found = found.join(extent{at, at})
	}
	return found, nil
}

func (v *View) archiveExtent(ctx context.Context, files []custody.File, r Request) (extent, error) {
	first, last, n, err := v.engine.Extent(ctx, files, r)
	if n == 0 {
		return noExtent, err
	}
	return extent{first, last}, err
}

// Extent returns the times of the first and the last match, or fails with store.ErrNotFound.
func Extent(ctx context.Context, v *View, r Request) (first, last event.Time, err error) {
	whole := noExtent
	err = sumUp(ctx, v, r, summing[extent]{
		ofBatch:   func(m matches) (extent, error) { return m.extent(r.Clock) },
		ofArchive: func(files []custody.File) (extent, error) { return v.archiveExtent(ctx, files, r) },
		add: func(e extent) error {
			whole = whole.join(e)
			return nil
		},
	})
	if err == nil && whole.empty() {
		err = store.ErrNotFound
	}
	return whole.first, whole.last, err
}
