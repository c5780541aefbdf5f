// Package selfcheck has a running server verify its own trail: new events often, and all
// of it in a slow pass. What fails becomes a damage finding.
package selfcheck

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/sys/retry"
	"cairn/internal/verify"
	"cairn/internal/writer"
)

// A Checker verifies one trail.
type Checker struct {
	Trail  Trail
	Key    ledger.Verifier
	Writer *writer.Writer
	// Archive returns the archive that is configured now, or nil. The function itself may be nil.
	Archive func() verify.Archive

	makeTurns           sync.Once
	longTurn, shortTurn *semaphore.Weighted

	mu sync.Mutex
	// fullPass is the last pass over everything, or nil before the first has finished.
	fullPass *outcome
	// sinceFullPass holds the checks of the events that came after it.
	sinceFullPass []outcome
	// tableFailures are those of the last audit of the side tables.
	tableFailures []event.VerifyFailure
	// verified holds the new positions that sealing has checked.
	verified event.Ranges
}

// A full pass rests in proportion to the time that it works, so that it takes a small share of
// any machine.
const (
	// After each step, it rests stepRestFactor times as long as the step took.
	stepRestFactor  = 3
	longestStepRest = 5 * time.Second
	// Before the next pass, it rests passRestFactor times as long as the whole pass took.
	passRestFactor  = 25
	longestPassRest = 7 * 24 * time.Hour
)

// Run checks until ctx ends. It looks at new events after each interval.
func (c *Checker) Run(ctx context.Context, interval time.Duration) {
	startPass := make(chan struct{}, 1)
	var running sync.WaitGroup
	running.Go(func() { c.watchTables(ctx, interval) })
	running.Go(func() { c.watchNewEvents(ctx, interval, startPass) })
	running.Go(func() { c.watchReads(ctx, startPass) })
	c.repeatFullPass(ctx, interval, startPass)
	running.Wait()
}

// watchNewEvents checks the events that arrive from now on. If some fail, it asks for a full pass.
func (c *Checker) watchNewEvents(ctx context.Context, interval time.Duration, startPass chan struct{}) {
	from := unknownPosition
	for ctx.Err() == nil {
		next, failed := c.checkNew(ctx, from)
		if failed {
			retry.Wake(startPass)
		}
		from = next
		retry.Sleep(ctx, interval)
	}
}

// watchReads asks for a full pass when a search has met damage.
func (c *Checker) watchReads(ctx context.Context, startPass chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.Trail.DamageSeen():
			retry.Wake(startPass)
		}
	}
}

// repeatFullPass rests for long only while the trail is whole, and until startPass wakes it.
func (c *Checker) repeatFullPass(ctx context.Context, interval time.Duration, startPass <-chan struct{}) {
	for ctx.Err() == nil {
		began := time.Now()
		whole := c.checkAll(ctx)
		var rest time.Duration
		if whole {
			rest = min(passRestFactor*time.Since(began), longestPassRest)
		}
		retry.SleepUnlessWoken(ctx, max(rest, interval), startPass)
	}
}

// unknownPosition is where the check of new events stands until it has found the trail's end.
const unknownPosition int64 = -1

// checkNew checks the events from a position on, and returns where to go on from. Given
// unknownPosition, it only finds the trail's end, since the full pass covers what came before.
func (c *Checker) checkNew(ctx context.Context, from int64) (next int64, failed bool) {
	if from == unknownPosition {
		end, err := c.Trail.End(ctx)
		if err != nil {
			return from, false
		}
		return end, false
	}
	options := verify.Options{Trail: c.Trail, Key: c.Key, CachedCustody: c.Trail.Custody, Progress: c.restAfterEachStep(ctx, 0)}
	unverified := c.firstUnverified(from)
	report, err := verify.Range(ctx, options, c.Trail, unverified, math.MaxInt64)
	if err != nil {
		logIfFailed(ctx, err)
		return from, false
	}
	report.Sound += unverified - from
	// A problem has no position, so it may be an old one that was acknowledged. The full pass decides.
	report.Problems = nil
	c.rememberNew(outcomeOf(report))
	failed = !report.OK()
	if failed {
		logIfFailed(ctx, c.updateFinding(ctx, report, partialCheck))
	}
	return max(unverified, report.Head.End()), failed
}

// NoteVerified spares the check of new events those that have just been checked by other means.
func (c *Checker) NoteVerified(first, last int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.verified.Add(first, last)
}

// firstUnverified returns the first position, at or after from, that NoteVerified was not told of.
func (c *Checker) firstUnverified(from int64) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.verified = c.verified.Within(from, ledger.MaxPosition)
	if c.verified.Has(from) {
		return c.verified[0][1] + 1
	}
	return from
}

// checkAll makes one full pass, and reports whether the trail is whole.
func (c *Checker) checkAll(ctx context.Context) bool {
	options := verify.Options{Trail: c.Trail, Key: c.Key, Progress: c.restAfterEachStep(ctx, stepRestFactor)}
	if c.Archive != nil {
		options.Archive = c.Archive()
	}
	report, err := verify.Run(ctx, options)
	if err != nil {
		logIfFailed(ctx, err)
		return false
	}
	whole := report.OK()

	// The side tables have a finding and a place in the Status of their own.
	logIfFailed(ctx, c.reportTables(ctx, report.Mismatches))
	report.Mismatches = nil
	report.TablesFinding = nil

	logIfFailed(ctx, c.updateFinding(ctx, report, fullCheck))
	c.rememberFullPass(outcomeOf(report))
	return whole
}

// restAfterEachStep returns a Progress function that rests factor times as long as each step took.
// It rests longest while ingest needs the whole machine, because senders give up and a check can
// catch up. It never stops the check altogether.
func (c *Checker) restAfterEachStep(ctx context.Context, factor time.Duration) func(done, total int64) {
	stepBegan := time.Now()
	return func(_, _ int64) {
		rest := min(factor*time.Since(stepBegan), longestStepRest)
		if c.Writer.Pressed() {
			rest = longestStepRest
		}
		retry.Sleep(ctx, rest)
		stepBegan = time.Now()
	}
}

// logIfFailed logs why a check could not be made, unless the server is stopping.
func logIfFailed(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("the trail could not be verified", "error", err)
	}
}
