package search

import (
	"cmp"
	"context"
	"errors"
	"math"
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

type order struct{ forwards, byPosition bool }

func (o order) compare(a, b store.Cursor) int {
	if !o.forwards {
		a, b = b, a
	}
	if o.byPosition {
		return cmp.Compare(a.Position, b.Position)
	}
	return cmp.Or(cmp.Compare(a.OccurredAt, b.OccurredAt), cmp.Compare(a.Position, b.Position))
}

// ends returns marks between which all of a month comes.
func (o order) ends(m custody.Month) (first, last store.Cursor) {
	first, last = store.Cursor{OccurredAt: m.FirstOccurred, Position: m.First}, store.Cursor{OccurredAt: m.LastOccurred, Position: m.Last}
	if !o.forwards {
		return last, first
	}
	return first, last
}

// page asks about archived months only when it gets to them, so that a page of recent events
// needs no engine. It takes them 1, 2, 4… at a time: few to read if matches are common, and
// few questions if they are rare.
func (v *View) page(ctx context.Context, f store.Filter, o order, after *store.Cursor, limit int, visit func(*event.Event) error) error {
	stored := &side{after: after, read: func(after *store.Cursor, limit int, visit func(*event.Event) error) error {
		if o.forwards {
			return v.database.Oldest(ctx, v.stored(f), after, limit, visit)
		}
		return v.database.Newest(ctx, v.stored(f), after, limit, visit)
	}}
	months := slices.DeleteFunc(v.reached(f), func(m custody.Month) bool {
		_, last := o.ends(m)
		return after != nil && o.compare(last, *after) <= 0
	})
	if len(months) == 0 {
		return v.settled(ctx, stored.read(after, limit, visit), reachedBy(f))
	}
	if stored.next = (store.Cursor{OccurredAt: math.MaxInt64, Position: math.MaxInt64}); o.forwards {
		stored.next = store.Cursor{OccurredAt: math.MinInt64}
	}
	start := func(m custody.Month) store.Cursor { first, _ := o.ends(m); return first }
	slices.SortFunc(months, func(a, b custody.Month) int { return o.compare(start(a), start(b)) })
	sides := []*side{stored}
	for n := 1; len(months) > 0; n *= 2 {
		some := months[:min(n, len(months))]
		months = months[len(some):]
		sides = append(sides, &side{after: after, next: start(some[0]), read: func(after *store.Cursor, limit int, visit func(*event.Event) error) error {
			return v.ask(ctx, some, func(files []custody.File) error {
				return v.engine.Page(ctx, files, v.hinted(f), o.forwards, after, limit, visit)
			})
		}})
	}
	return v.settled(ctx, o.merge(sides, limit, visit), reachedBy(f))
}

// A side is one ordered source of a page.
type side struct {
	read func(after *store.Cursor, limit int, visit func(*event.Event) error) error
	// next is the mark of the first event that is held, or else one that no event comes before.
	next  store.Cursor
	held  []event.Event
	after *store.Cursor
	ended bool
}

func (s *side) fill(limit int) error {
	text := 0
	err := s.read(s.after, limit, func(e *event.Event) error {
		if s.held, s.after, text = append(s.held, *e), markOf(e), text+len(e.Text); text > pageText {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	s.ended = len(s.held) < limit
	return err
}

func (o order) merge(sides []*side, limit int, visit func(*event.Event) error) (err error) {
	for limit > 0 && len(sides) > 0 && err == nil {
		s := slices.MinFunc(sides, func(a, b *side) int { return o.compare(a.next, b.next) })
		if len(s.held) == 0 {
			err = s.fill(limit)
		} else {
			err, s.held, limit = visit(&s.held[0]), s.held[1:], limit-1
		}
		if len(s.held) > 0 {
			s.next = *markOf(&s.held[0])
		}
		sides = slices.DeleteFunc(sides, func(s *side) bool { return s.ended && len(s.held) == 0 })
	}
	return err
}
