package trailtest

import (
	"context"
	"time"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/writer"
)

// NextMonth lets the rest of the month pass with a server running, and returns the month that ended.
func (tr *Trail) NextMonth() event.Month {
	tr.t.Helper()
	month := tr.Now().Month()
	pass := month.Start(1).Add(48 * time.Hour).Sub(tr.Now())
	Must(tr.t, tr.Writer.Ping(tr.t.Context()))
	Must(tr.t, tr.Store.PrepareMonths(tr.t.Context()))
	tr.Advance(pass)
	tr.AddUptime(pass + time.Minute)
	Must(tr.t, tr.Writer.Ping(tr.t.Context()))
	return month
}

// AddUptime moves the uptime clock on, as if a server had run for that long.
func (tr *Trail) AddUptime(d time.Duration) {
	tr.t.Helper()
	tr.EditClock(func(c *store.UptimeClock) { c.Uptime += d })
}

// EditClock changes the uptime clock as Cairn itself would.
func (tr *Trail) EditClock(edit func(*store.UptimeClock)) {
	tr.t.Helper()
	tr.Amend(func(ctx context.Context, tx *store.Tx) error {
		row, err := tx.TrailRow(ctx)
		if err != nil {
			return err
		}
		edit(&row.Clock)
		return tx.PutTrailRow(ctx, row)
	})
}

// Amend runs change in a commit of the trail's writer.
func (tr *Trail) Amend(change func(context.Context, *store.Tx) error) {
	tr.t.Helper()
	Must(tr.t, tr.Writer.Amend(tr.t.Context(), func(ctx context.Context, tx *store.Tx, _ writer.Moment) error { return change(ctx, tx) }))
}
