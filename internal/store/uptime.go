package store

import (
	"context"
	"time"

	"cairn/internal/event"
)

// An UptimeClock counts the time for which the trail could take deliveries. It runs
// while any serving instance ticks it, and stands still otherwise.
type UptimeClock struct {
	// TickedAt is the last tick, and Interval how soon the next was to follow.
	TickedAt event.Time
	Interval time.Duration
	// Uptime is the reading at the last tick.
	Uptime time.Duration
	// Resumed is the reading at which the last downtime ended.
	Resumed time.Duration
}

// A TrailRow is the only row of the table trail.
type TrailRow struct {
	// KeyHint is the Head's.
	KeyHint string
	Clock   UptimeClock
}

var trailTable = table[TrailRow]{
	sideTable: sideTable{name: "trail", columns: "only_row, key_hint, ticked_at, tick_interval, uptime, resumed_uptime", primary: 1},
	fields: func(r *TrailRow) []any {
		c := &r.Clock
		return []any{new(int64), &r.KeyHint, (*timeField)(&c.TickedAt), (*durationField)(&c.Interval), (*durationField)(&c.Uptime), (*durationField)(&c.Resumed)}
	},
	values: func(r TrailRow) []any {
		c := r.Clock
		return []any{1, r.KeyHint, orNull(c.TickedAt), c.Interval, c.Uptime, c.Resumed}
	},
}

// TrailRow returns the zero TrailRow if there is none.
func (c checkedRows) TrailRow(ctx context.Context) (TrailRow, error) {
	rows, err := trailTable.read(ctx, c, trailTable.everyRow("only_row"))
	if len(rows) == 0 {
		return TrailRow{}, err
	}
	return rows[0], err
}

// UptimeClock reads the uptime clock.
func (c checkedRows) UptimeClock(ctx context.Context) (UptimeClock, error) {
	row, err := c.TrailRow(ctx)
	return row.Clock, err
}

// PutTrailRow adds or replaces the row.
func (tx *Tx) PutTrailRow(ctx context.Context, row TrailRow) error {
	return trailTable.put(ctx, tx, []TrailRow{row})
}
