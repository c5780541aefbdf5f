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

// UptimeClock reads the uptime clock.
func (s session) UptimeClock(ctx context.Context) (c UptimeClock, err error) {
	err = s.one(ctx, "select ticked_at, tick_interval, uptime, resumed_uptime from trail", nil,
		(*timeField)(&c.TickedAt), (*durationField)(&c.Interval), (*durationField)(&c.Uptime), (*durationField)(&c.Resumed))
	return c, err
}

// PutUptimeClock replaces the uptime clock.
func (tx *Tx) PutUptimeClock(ctx context.Context, c UptimeClock) error {
	return tx.exec(ctx, "update trail set ticked_at = ?, tick_interval = ?, uptime = ?, resumed_uptime = ?",
		c.TickedAt, c.Interval, c.Uptime, c.Resumed)
}
