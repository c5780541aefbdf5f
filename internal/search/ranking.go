package search

import (
	"cmp"
	"errors"
	"slices"

	"cairn/internal/event"
)

// An order says how a page is sorted. The zero order is newest first, by when events occurred.
type order struct {
	// forwards puts the oldest event first.
	forwards bool
	// byPosition sorts by position alone, which is the order of arrival.
	byPosition bool
}

// compare returns a negative number if a comes before b, and a positive one if it comes after.
func (o order) compare(a, b Cursor) int {
	if !o.forwards {
		a, b = b, a
	}
	if o.byPosition || a.OccurredAt == b.OccurredAt {
		return cmp.Compare(a.Position, b.Position)
	}
	return cmp.Compare(a.OccurredAt, b.OccurredAt)
}

// bounds returns two places between which all events with those positions and times come.
func (o order) bounds(first, last int64, times event.Times) (start, end Cursor) {
	start, end = Cursor{OccurredAt: times.FirstOccurred, Position: first}, Cursor{OccurredAt: times.LastOccurred, Position: last}
	if o.forwards {
		return start, end
	}
	return end, start
}

// A ranking keeps the first limit hits that come after a cursor.
type ranking struct {
	order
	after *Cursor
	limit int
	// hits are in order.
	hits []hit
}

// admits reports whether an event at some place from start to end could be among the first.
func (k *ranking) admits(start, end Cursor) bool {
	if k.after != nil && k.compare(end, *k.after) <= 0 {
		return false
	}
	return len(k.hits) < k.limit || k.compare(start, k.hits[k.limit-1].Cursor) < 0
}

func (k *ranking) excludes(first, last int64, times event.Times) bool {
	return !k.admits(k.bounds(first, last, times))
}

func (k *ranking) add(hits []hit) {
	k.hits = append(k.hits, hits...)
	slices.SortFunc(k.hits, func(a, b hit) int { return k.compare(a.Cursor, b.Cursor) })
	k.hits = k.hits[:min(len(k.hits), k.limit)]
}

// firstOf returns the first hits of one batch. It works on a copy of k, which must be empty.
func (k ranking) firstOf(m matches) ([]hit, error) {
	positions, positionsErr := m.batch.Positions()
	times, timesErr := m.batch.Times(event.Occurred)
	if err := errors.Join(positionsErr, timesErr); err != nil {
		return nil, err
	}
	// Later rows tend to be newer. Starting at the likelier end rules out most of the rest.
	rows := m.rows.AppendTo(make([]uint, 0, m.rows.Count()))
	if !k.forwards {
		slices.Reverse(rows)
	}
	var waiting []hit
	for _, row := range rows {
		place := Cursor{OccurredAt: event.Time(times[row]), Position: positions[row]}
		if k.admits(place, place) {
			waiting = append(waiting, hit{Cursor: place, event: m.batch.Event(row)})
		}
		if len(waiting) == k.limit {
			k.add(waiting)
			waiting = waiting[:0]
		}
	}
	k.add(waiting)
	return k.hits, nil
}
