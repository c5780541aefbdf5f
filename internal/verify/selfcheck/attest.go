package selfcheck

import (
	"context"
	"encoding/json"
	"math"

	"cairn/internal/event"
	"cairn/internal/verify"
)

// A Scope is the events that a signed document speaks of.
type Scope struct {
	// From and To bound when they were received. Nil leaves that end open.
	From, To *event.Time
	// Newest, unless it is 0, is how many of them are held against their leaves. The older ones
	// are only counted, and the slow pass is relied on for their content.
	Newest int64
}

// Attest is the Status that Cairn may put its signature to. It checks the side tables and the
// events of scope now, so that damage done since the last pass is not left out.
func (c *Checker) Attest(ctx context.Context, scope Scope) (Status, error) {
	if err := c.checkTables(ctx); err != nil {
		return Status{}, err
	}
	span, err := c.span(ctx, scope)
	if err != nil {
		return Status{}, err
	}
	r, err := verify.Account(ctx, verify.Options{Trail: c.Trail, Key: c.Key}, span)
	if err != nil {
		return Status{}, err
	}
	if !r.OK() {
		if err := c.report(ctx, r, false); err != nil {
			return Status{}, err
		}
	}
	s := c.Status()
	s.Problems, s.Acknowledged = union(s.Problems, r.Failures()), union(s.Acknowledged, r.Accepted())
	if len(s.Problems) > 0 {
		s.State = "damaged"
	}
	return s, nil
}

// span widens scope to whole months, since only those have positions that are known without
// trusting the events' own rows.
func (c *Checker) span(ctx context.Context, scope Scope) (verify.Span, error) {
	span := verify.Span{To: math.MaxInt64}
	months, err := c.Trail.Months(ctx)
	if err != nil {
		return span, err
	}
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
		return span, err
	}
	if scope.Newest > 0 {
		span.HashFrom = min(span.To, end) - scope.Newest
	}

	live, err := c.Trail.LiveFindings(ctx, []event.SenderKey{own})
	for _, f := range live {
		if f.Kind == event.KindDamage && f.State == event.Acknowledged {
			_ = json.Unmarshal(f.Evidence, &span.Accepted) // If it cannot be read, nothing is accepted.
		}
	}
	return span, err
}
