package selfcheck

import (
	"context"
	"time"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/sys/retry"
	"cairn/internal/verify"
)

// watchTables audits the side tables after each interval, and sooner if a read has met a row
// that Cairn did not write. However often that happens, it rests far longer than it works.
func (c *Checker) watchTables(ctx context.Context, interval time.Duration) {
	for ctx.Err() == nil {
		retry.SleepUnlessWoken(ctx, interval, c.Trail.MismatchSeen())
		began := time.Now()
		warn(ctx, c.checkTables(ctx))
		retry.Sleep(ctx, max(passRest*time.Since(began), min(interval, time.Second)))
	}
}

// checkTables audits the side tables now.
func (c *Checker) checkTables(ctx context.Context) error {
	found, err := c.Trail.Audit(ctx, c.Key)
	if err != nil {
		return err
	}
	return c.reportTables(ctx, found)
}

// reportTables has the writer record what an audit has found, and updates the Status.
func (c *Checker) reportTables(ctx context.Context, found []event.Mismatch) error {
	if err := c.Writer.ReportMismatches(ctx, found); err != nil {
		return err
	}
	// The writer may have met a mismatch by itself, and since replaced the row.
	live, err := c.Trail.LiveFindings(ctx, []event.SenderKey{store.TablesSubject})
	tables := verify.Report{Mismatches: found}
	if len(live) > 0 {
		tables.Tampered = &live[len(live)-1]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil || len(found) > 0 {
		c.tables = tables.Failures()
	}
	return err
}
