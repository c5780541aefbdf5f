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
// including, to: few enough to hold with their bytes, and none only if there is none.
func (r *Reader) Run(ctx context.Context, f Filter, from, to int64) (events []event.Event, err error) {
	c := r.where(f)
	c.add(" and position >= ? and position < ?", from, to)
	size := 0
	err = r.page(ctx, c, "position", runEvents, func(e *event.Event) error {
		if events, size = append(events, *e), size+e.Span.Length+len(e.Text); size > runBytes {
			return errRunFull
		}
		return nil
	})
	if errors.Is(err, errRunFull) {
		err = nil
	}
	return events, err
}

// Full reports whether Run may have stopped short of the end of its range.
func Full(run []event.Event) bool {
	size := 0
	for i := range run {
		size += run[i].Span.Length + len(run[i].Text)
	}
	return len(run) >= runEvents || size > runBytes
}
