package search

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/store"
)

// Count implements Trail.
func (v *View) Count(ctx context.Context, f store.Filter) (int64, error) {
	n, err := v.count(ctx, f)
	return n, v.failIfMoved(ctx, err, overlapping(f))
}

func (v *View) count(ctx context.Context, f store.Filter) (int64, error) {
	inDatabase, err := v.database.Count(ctx, v.forDatabase(f))
	if err != nil {
		return 0, err
	}
	_, _, inArchive, err := v.archiveExtent(ctx, f)
	return inDatabase + inArchive, err
}

// archiveExtent returns how many archived events f selects, and the times of the first and last.
func (v *View) archiveExtent(ctx context.Context, f store.Filter) (first, last event.Time, n int64, err error) {
	months := v.archivedMonths(f)
	if len(months) == 0 {
		return 0, 0, 0, nil
	}
	files, err := v.checkedFiles(ctx, months)
	if err != nil {
		return 0, 0, 0, err
	}
	return v.engine.Extent(ctx, files, f)
}

// Extent implements Trail. A rough extent of the archive is widened to whole hours exactly when
// the database's would be, so that a histogram keeps its buckets when its months are archived.
func (v *View) Extent(ctx context.Context, f store.Filter, rough bool) (first, last event.Time, err error) {
	first, last, err = v.database.Extent(ctx, v.forDatabase(f), rough)
	if errors.Is(err, store.ErrNotFound) {
		// Start from an empty range, which any archived event replaces.
		first, last = event.MaxTime, event.MinTime
		err = nil
	}
	widened, canWiden := f.Rough()
	wholeHours := rough && canWiden
	if wholeHours {
		f = widened
	}
	if err != nil {
		return 0, 0, v.failIfMoved(ctx, err, overlapping(f))
	}

	firstArchived, lastArchived, n, err := v.archiveExtent(ctx, f)
	if wholeHours {
		firstArchived = floor(firstArchived, hour)
		lastArchived = floor(lastArchived, hour) + hour - 1
	}
	if n > 0 {
		first = min(first, firstArchived)
		last = max(last, lastArchived)
	}
	if err == nil && first > last {
		err = store.ErrNotFound
	}
	return first, last, v.failIfMoved(ctx, err, overlapping(f))
}

// CountBy implements Trail.
func (v *View) CountBy(ctx context.Context, f store.Filter, origin event.Time, step int64) (map[int64]int64, error) {
	counts, err := v.countBy(ctx, f, origin, step)
	return counts, v.failIfMoved(ctx, err, overlapping(f))
}

func (v *View) countBy(ctx context.Context, f store.Filter, origin event.Time, step int64) (map[int64]int64, error) {
	counts, err := v.database.CountBy(ctx, v.forDatabase(f), origin, step)
	if err != nil {
		return nil, err
	}
	months := v.archivedMonths(f)
	if len(months) == 0 {
		return counts, nil
	}
	files, err := v.checkedFiles(ctx, months)
	if err != nil {
		return nil, err
	}
	inArchive, err := v.engine.CountBy(ctx, files, f, origin, step)
	for bucket, n := range inArchive {
		counts[bucket] += n
	}
	return counts, err
}

// Top implements Trail.
func (v *View) Top(ctx context.Context, f store.Filter, columns []event.Column, limit int) (map[string][]store.Frequency, error) {
	top, err := v.top(ctx, f, columns, limit)
	return top, v.failIfMoved(ctx, err, overlapping(f))
}

// top adds up every value from both the database and the archive, because the commonest value
// overall may be the commonest in neither.
func (v *View) top(ctx context.Context, f store.Filter, columns []event.Column, limit int) (map[string][]store.Frequency, error) {
	months := v.archivedMonths(f)
	if len(months) == 0 {
		return v.database.Top(ctx, v.forDatabase(f), columns, limit)
	}
	// This many values overflow a tally, so a list that was cut short never passes as whole.
	const everyValue = maxTallyBytes / valueOverhead
	inDatabase, err := v.database.Top(ctx, v.forDatabase(f), columns, everyValue)
	if err != nil {
		return nil, err
	}
	t := newTally(columns)
	for i, column := range columns {
		for _, frequency := range inDatabase[column.Name] {
			if err := t.add(i, frequency.Value, frequency.Count); err != nil {
				return nil, err
			}
		}
	}
	files, err := v.checkedFiles(ctx, months)
	if err != nil {
		return nil, err
	}
	if err := v.engine.Values(ctx, files, f, columns, t.add); err != nil {
		return nil, err
	}
	return t.top(limit), nil
}
