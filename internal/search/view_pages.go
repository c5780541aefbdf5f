package search

import (
	"context"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Newest implements Trail.
func (v *View) Newest(ctx context.Context, f store.Filter, after *store.Cursor, limit int, visit func(*event.Event) error) error {
	return v.page(ctx, f, order{byPosition: f.Clock == store.Received}, after, limit, visit)
}

// Oldest implements Trail.
func (v *View) Oldest(ctx context.Context, f store.Filter, after *store.Cursor, limit int, visit func(*event.Event) error) error {
	return v.page(ctx, f, order{forwards: true}, after, limit, visit)
}

// page visits up to limit events after a cursor, from the database and the archive together.
func (v *View) page(ctx context.Context, f store.Filter, o order, after *store.Cursor, limit int, visit func(*event.Event) error) error {
	readDatabase := v.databaseReader(ctx, f, o)
	months := v.monthsAhead(f, o, after)
	if len(months) == 0 {
		err := readDatabase(after, limit, visit)
		return v.failIfMoved(ctx, err, overlapping(f))
	}

	// The merge reads a group of archived months only when it gets to them, so a page of recent
	// events needs no engine. The groups have 1, 2, 4… months. That leaves little to read if
	// matches are common, and few queries to make if they are rare.
	inputs := []*mergeInput{{read: readDatabase, after: after, next: o.start()}}
	for size := 1; len(months) > 0; size *= 2 {
		group := months[:min(size, len(months))]
		months = months[len(group):]
		inputs = append(inputs, &mergeInput{
			read:  v.archiveReader(ctx, f, o, group),
			after: after,
			next:  o.startOf(group[0]),
		})
	}
	err := merge(inputs, o, limit, visit)
	return v.failIfMoved(ctx, err, overlapping(f))
}

// monthsAhead returns the archived months that may hold a match after a cursor, in the order in
// which they start.
func (v *View) monthsAhead(f store.Filter, o order, after *store.Cursor) []custody.Month {
	months := slices.DeleteFunc(v.archivedMonths(f), func(m custody.Month) bool {
		return after != nil && o.compare(o.endOf(m), *after) <= 0
	})
	slices.SortFunc(months, func(a, b custody.Month) int { return o.compare(o.startOf(a), o.startOf(b)) })
	return months
}

func (v *View) databaseReader(ctx context.Context, f store.Filter, o order) pageReader {
	return func(after *store.Cursor, limit int, visit func(*event.Event) error) error {
		if o.forwards {
			return v.database.Oldest(ctx, v.forDatabase(f), after, limit, visit)
		}
		return v.database.Newest(ctx, v.forDatabase(f), after, limit, visit)
	}
}

func (v *View) archiveReader(ctx context.Context, f store.Filter, o order, months []custody.Month) pageReader {
	return func(after *store.Cursor, limit int, visit func(*event.Event) error) error {
		files, err := v.checkedFiles(ctx, months)
		if err != nil {
			return err
		}
		return v.engine.Page(ctx, files, v.forEngine(f), o.forwards, after, limit, visit)
	}
}
