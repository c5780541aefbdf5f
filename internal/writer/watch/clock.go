package watch

import (
	"time"

	"cairn/internal/event"
	"cairn/internal/store"
)

// missedTicks is how many intervals may pass before a pause is downtime.
const missedTicks = 3

// Tick returns the clock as of now, ticked by an instance that will tick again
// after interval. It adds the time since the last tick, whoever made that, so
// more instances do not make it run faster.
func Tick(c store.UptimeClock, now event.Time, interval time.Duration) store.UptimeClock {
	// The longer interval counts, or a reload that shortens it would look like downtime.
	if pause := now.Sub(c.TickedAt); pause > missedTicks*max(c.Interval, interval) {
		c.Resumed = c.Uptime
	} else {
		c.Uptime += max(pause, 0)
	}
	c.TickedAt, c.Interval = now, interval
	return c
}

// Uptime reads the clock between ticks.
func Uptime(c store.UptimeClock, now event.Time) time.Duration {
	return Tick(c, now, c.Interval).Uptime
}
