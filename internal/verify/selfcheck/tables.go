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
	shortestRest := min(interval, time.Second)
	for ctx.Err() == nil {
		retry.SleepUnlessWoken(ctx, interval, c.Trail.MismatchSeen())
		began := time.Now()
		logIfFailed(ctx, c.checkTables(ctx))
		retry.Sleep(ctx, max(passRestFactor*time.Since(began), shortestRest))
	}
}

// checkTables audits the side tables now.
func (c *Checker) checkTables(ctx context.Context) error {
	mismatches, err := c.Trail.Audit(ctx, c.Key)
	if err != nil {
		return err
	}
	return c.reportTables(ctx, mismatches)
}

// reportTables has the writer record what an audit has found, and updates the Status.
func (c *Checker) reportTables(ctx context.Context, mismatches []event.Mismatch) error {
	if err := c.Writer.ReportMismatches(ctx, mismatches); err != nil {
		return err
	}
	// The writer may have met a mismatch by itself and then replaced the row. Only the finding
	// shows that.
	live, err := c.Trail.LiveFindings(ctx, []event.SenderKey{store.TablesSubject})
	if err != nil && len(mismatches) == 0 {
		return err // It is not known that the tables are sound, so the Status stays as it was.
	}
	report := verify.Report{Mismatches: mismatches}
	if len(live) > 0 {
		report.TablesFinding = &live[len(live)-1]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tableFailures = report.Failures()
	return err
}
