package search

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/store"
)

// maxPageBytes ends a page early, so that a run of huge events cannot fill memory.
const maxPageBytes = 8 << 20

// Page returns up to limit events, newest first, and the cursor to go on from, which is nil at
// the end. A cursor is a place in the order and not a count, so events that arrive between two
// pages cause no skip and no repeat.
func Page(ctx context.Context, trail Trail, r Request, after *store.Cursor, limit int) ([]event.Event, *store.Cursor, error) {
	r, err := r.narrowed(ctx, trail)
	if err != nil {
		return nil, nil, err
	}
	return FillPage(limit, func(want int, visit func(*event.Event) error) error {
		if r.Query.NeedsMatch() {
			return r.scan(ctx, trail, after, want, visit)
		}
		return trail.Newest(ctx, r.filter(), after, want, visit)
	})
}

// FillPage makes a page of up to limit events, and returns it as Page does. It calls read once,
// to visit at least the first want events in order. That is one more than fit, so that FillPage
// can tell whether another page follows.
func FillPage(limit int, read func(want int, visit func(*event.Event) error) error) ([]event.Event, *store.Cursor, error) {
	if limit < 1 {
		return nil, nil, errors.New("a page must have room for an event")
	}
	events := []event.Event{}
	textBytes := 0
	err := read(limit+1, func(e *event.Event) error {
		if len(events) == limit || textBytes > maxPageBytes {
			return errEnough
		}
		events = append(events, *e)
		textBytes += len(e.Text)
		return nil
	})
	if errors.Is(err, errEnough) {
		return events, CursorAt(&events[len(events)-1]), nil
	}
	return events, nil, err
}
