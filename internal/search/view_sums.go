package search

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Count implements Trail.
func (v *View) Count(ctx context.Context, f store.Filter) (int64, error) {
	n, err := v.database.Count(ctx, v.stored(f))
	if err == nil {
		err = v.ask(ctx, v.reached(f), func(files []custody.File) error {
			_, _, more, err := v.engine.Extent(ctx, files, f)
			n += more
			return err
		})
	}
	return n, v.settled(ctx, err, reachedBy(f))
}

// Extent is as rough as the database's, so that a histogram keeps its buckets when its
// months are archived.
func (v *View) Extent(ctx context.Context, f store.Filter, rough bool) (first, last event.Time, err error) {
	first, last, err = v.database.Extent(ctx, v.stored(f), rough)
	if errors.Is(err, store.ErrNotFound) {
		first, last, err = event.MaxTime, event.MinTime, nil
	}
	hours, byHours := f.Rough()
	if rough = rough && byHours; rough {
		f = hours
	}
	if err == nil {
		err = v.ask(ctx, v.reached(f), func(files []custody.File) error {
			from, to, n, err := v.engine.Extent(ctx, files, f)
			if rough {
				from, to = floor(from, hour), floor(to, hour)+hour-1
			}
			if n > 0 {
				first, last = min(first, from), max(last, to)
			}
			return err
		})
	}
	if err == nil && first > last {
		err = store.ErrNotFound
	}
	return first, last, v.settled(ctx, err, reachedBy(f))
}

// CountBy implements Trail.
func (v *View) CountBy(ctx context.Context, f store.Filter, origin event.Time, step int64) (map[int64]int64, error) {
	counts, err := v.database.CountBy(ctx, v.stored(f), origin, step)
	if err == nil {
		err = v.ask(ctx, v.reached(f), func(files []custody.File) error {
			more, err := v.engine.CountBy(ctx, files, f, origin, step)
			for i, n := range more {
				counts[i] += n
			}
			return err
		})
	}
	return counts, v.settled(ctx, err, reachedBy(f))
}

// Top takes every value from both sides, since the commonest of all may lead on neither.
func (v *View) Top(ctx context.Context, f store.Filter, columns []event.Column, limit int) (map[string][]store.Frequency, error) {
	months := v.reached(f)
	if len(months) == 0 {
		top, err := v.database.Top(ctx, v.stored(f), columns, limit)
		return top, v.settled(ctx, err, reachedBy(f))
	}
	t := newTally(columns)
	stored, err := v.database.Top(ctx, v.stored(f), columns, topMemory/valueOverhead) // more than a tally takes
	for i, c := range columns {
		for _, each := range stored[c.Name] {
			if err == nil {
				err = t.add(i, each.Value, each.Count)
			}
		}
	}
	if err == nil {
		err = v.ask(ctx, months, func(files []custody.File) error { return v.engine.Values(ctx, files, f, columns, t.add) })
	}
	return t.top(limit), v.settled(ctx, err, reachedBy(f))
}
