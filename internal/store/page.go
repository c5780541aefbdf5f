package store

import (
	"context"
	"strings"

	"cairn/internal/event"
)

// A Cursor is an event's place in the order of a search.
type Cursor struct {
	OccurredAt event.Time
	Position   int64
}

// Newest visits up to limit of the events that f selects, newest first by f's
// clock, starting after the cursor if there is one. visit must copy the event to
// keep it.
func (r *Reader) Newest(ctx context.Context, f Filter, after *Cursor, limit int, visit func(*event.Event) error) error {
	if after != nil && f.Clock != Received && f.To != nil && *f.To > after.OccurredAt {
		f.To = nil // of two upper bounds, SQLite might seek to the wrong one
	}
	c, err := r.where(ctx, f)
	if err != nil {
		return err
	}
	switch {
	case after == nil:
	case f.Clock == Received:
		c.add(" and position < ?", after.Position)
	default:
		// The first comparison lets an index that ends in occurred_at seek.
		c.add(" and occurred_at <= ? and (occurred_at, position) < (?, ?)", after.OccurredAt, after.OccurredAt, after.Position)
	}
	if f.Clock == Received {
		return r.page(ctx, c, "position desc", limit, visit)
	}
	if f.Within != nil {
		// An order that no index has keeps a planner from walking all of time for a few blocks.
		return r.page(ctx, c, "case when position >= 0 then occurred_at end desc, position desc", limit, visit)
	}
	return r.page(ctx, c, "occurred_at desc, position desc", limit, visit)
}

// Oldest is like Newest, but goes forwards, and always by when events occurred.
func (r *Reader) Oldest(ctx context.Context, f Filter, after *Cursor, limit int, visit func(*event.Event) error) error {
	if after != nil && f.Clock == Occurred && f.From != nil && *f.From <= after.OccurredAt {
		f.From = nil // of two lower bounds, SQLite might seek to the wrong one
	}
	c, err := r.where(ctx, f)
	if err != nil {
		return err
	}
	if after != nil {
		c.add(" and occurred_at >= ? and (occurred_at, position) > (?, ?)", after.OccurredAt, after.OccurredAt, after.Position)
	}
	return r.page(ctx, c, "occurred_at, position", limit, visit)
}

func (r *Reader) page(ctx context.Context, c *condition, order string, limit int, visit func(*event.Event) error) error {
	var e event.Event
	return r.each(ctx, r.dialect.Page(strings.Join(eventColumns, ", "), c.text.String(), order), append(c.args, limit),
		eventFields(&e), func() error { return visit(&e) })
}
