package store

import (
	"context"
	"errors"

	"cairn/internal/event"
)

// Run stops at either of these bounds. It counts each event's bytes and its text, since the
// other columns are small.
const (
	runEvents = 2000
	runBytes  = 4 << 20
)

var errRunFull = errors.New("the run is full")

// Run returns the first events that f selects at positions from up to, but not
// including, to: few enough to hold with their bytes. The rest are at next or after, and
// next is to if it has read the whole range.
func (r *Reader) Run(ctx context.Context, f Filter, from, to int64) (events []event.Event, next int64, err error) {
	c, err := r.where(ctx, f)
	if err != nil {
		return nil, 0, err
	}
	c.add(" and position >= ? and position < ?", from, to)
	size := 0
	err = r.page(ctx, c, "position", runEvents, func(e *event.Event) error {
		events = append(events, *e)
		size += e.Span.Length + len(e.Text)
		if size > runBytes || len(events) == runEvents {
			return errRunFull
		}
		return nil
	})
	if errors.Is(err, errRunFull) {
		return events, events[len(events)-1].Position + 1, nil
	}
	return events, to, err
}
