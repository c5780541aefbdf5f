package selfcheck

import (
	"context"
	"encoding/json"
	"math"

	"golang.org/x/sync/semaphore"

	"cairn/internal/event"
	"cairn/internal/verify"
	"cairn/internal/words"
)

// A Scope is the events that a signed document is about.
type Scope struct {
	// From and To bound when they were received. Nil leaves that end open.
	From, To *event.Time
	// Newest, unless it is 0, is how many of them are compared with their leaves. The older ones
	// are only counted, and the full pass is relied on for their content.
	Newest int64
}

// Attest returns a Status that Cairn may sign. It checks the side tables and the events of scope
// now, so that damage done since the last pass is not left out.
func (c *Checker) Attest(ctx context.Context, scope Scope) (Status, error) {
	endTurn, err := c.awaitTurn(ctx, scope)
	if err != nil {
		return Status{}, err
	}
	defer endTurn()
	if err := c.checkTables(ctx); err != nil {
		return Status{}, err
	}
	span, err := c.spanOf(ctx, scope)
	if err != nil {
		return Status{}, err
	}
	span.Acknowledged, err = c.acknowledgedDamage(ctx)
	if err != nil {
		return Status{}, err
	}
	report, err := verify.CheckSpan(ctx, verify.Options{Trail: c.Trail, Key: c.Key}, span)
	if err != nil {
		return Status{}, err
	}
	if !report.OK() {
		if err := c.updateFinding(ctx, report, partialCheck); err != nil {
			return Status{}, err
		}
	}

	status := c.Status()
	status.Problems = union(status.Problems, wordEach(report.Failures(), words.Failure))
	status.Acknowledged = union(status.Acknowledged, wordEach(report.Acknowledged(), words.AcknowledgedFailure))
	if len(status.Problems) > 0 {
		status.State = stateDamaged
	}
	return status, nil
}

// awaitTurn lets one long check and one short one run at a time, however many documents are asked for.
func (c *Checker) awaitTurn(ctx context.Context, scope Scope) (end func(), err error) {
	c.makeTurns.Do(func() { c.longTurn, c.shortTurn = semaphore.NewWeighted(1), semaphore.NewWeighted(1) })
	turn := c.shortTurn
	if scope.Newest == 0 {
		turn = c.longTurn
	}
	return func() { turn.Release(1) }, turn.Acquire(ctx, 1)
}

// spanOf widens scope to whole months. Only a month's positions are known without trusting the
// events' own rows.
func (c *Checker) spanOf(ctx context.Context, scope Scope) (verify.Span, error) {
	months, err := c.Trail.Months(ctx)
	if err != nil {
		return verify.Span{}, err
	}
	span := verify.Span{To: math.MaxInt64}
	for _, m := range months {
		if scope.From != nil && m.OpenedAt <= *scope.From {
			span.From = m.Start
		}
		if scope.To != nil && m.OpenedAt >= *scope.To {
			span.To = min(span.To, m.Start)
		}
	}
	end, err := c.Trail.End(ctx)
	if err != nil {
		return verify.Span{}, err
	}
	if scope.Newest > 0 {
		span.HashFrom = min(span.To, end) - scope.Newest
	}
	return span, nil
}

// acknowledgedDamage returns the evidence of the damage finding, if a person has acknowledged it.
func (c *Checker) acknowledgedDamage(ctx context.Context) (verify.Evidence, error) {
	live, err := c.Trail.LiveFindings(ctx, []event.SenderKey{ownSender})
	if err != nil {
		return verify.Evidence{}, err
	}
	var evidence verify.Evidence
	for _, f := range live {
		if f.IsAcknowledgedDamage() {
			_ = json.Unmarshal(f.Evidence, &evidence) // What cannot be read is not accepted.
		}
	}
	return evidence, nil
}
