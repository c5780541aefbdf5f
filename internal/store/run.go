package store

import (
	"context"
	"errors"

	"cairn/internal/event"
)

// End returns the position after the last event.
func (r *Reader) End(ctx context.Context) (end int64, err error) {
	err = r.one(ctx, "select coalesce(max(position) + 1, 0) from audit_event", nil, &end)
	return end, err
}

// The size of a run. Its bytes are those of its events, which their columns seldom exceed.
const (
	runEvents = 2000
	runBytes  = 4 << 20
)

var errRunFull = errors.New("the run is full")

// Run returns the first events that f selects at positions from up to, but not
// including, to: few enough to hold with their bytes. The rest are at next or after, and
// next is to if it has read the whole range.
func (r *Reader) Run(ctx context.Context, f Filter, from, to int64) (events []event.Event, next int64, err error) {
	c := r.where(f)
	c.add(" and position >= ? and position < ?", from, to)
	size := 0
	err = r.page(ctx, c, "position", runEvents, func(e *event.Event) error {
		if events, size = append(events, *e), size+e.Span.Length+len(e.Text); size > runBytes || len(events) == runEvents {
			return errRunFull
		}
		return nil
	})
	if errors.Is(err, errRunFull) {
		return events, events[len(events)-1].Position + 1, nil
	}
	return events, to, err
}
