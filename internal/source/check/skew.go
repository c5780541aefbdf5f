package check

import (
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
)

const (
	skewKey = string(event.KindClockSkew)
	// skewAllowed is how far ahead of its arrival an event may be.
	skewAllowed = 5 * time.Minute
	// skewSettles keeps a clock that hovers at the limit to one finding.
	skewSettles = time.Hour
)

// Skew reports a sender whose live events come from the future. It runs for
// every kind. An event from the past is only late, so a backlog is no skew.
type Skew struct{}

// Needs implements source.Checker.
func (Skew) Needs(a source.Arrival) []string {
	if a.Via == event.ViaImport {
		return nil
	}
	return []string{skewKey}
}

// Check implements source.Checker. The state is the reported fact, and is kept only while the
// finding is live.
func (Skew) Check(s source.State, a source.Arrival) []source.Report {
	e := latest(a)
	if e == nil {
		return nil
	}
	skew := Load[event.ClockAhead](s, skewKey)
	ahead := e.OccurredAt.Sub(a.At)
	if ahead <= skewAllowed {
		return noteRightTime(s, skew, a.At)
	}

	skew.Until = 0
	reportedAhead := skew.OccurredAt.Sub(skew.ReceivedAt)
	if skew.Since == 0 {
		skew.Since = a.At
	} else if ahead/2 <= reportedAhead {
		// Each change of a finding is an event, so the skew must double to be reported again.
		Save(s, skewKey, skew)
		return nil
	}

	skew.OccurredAt, skew.ReceivedAt = e.OccurredAt, a.At
	skew.Position = &e.StoredAt
	if e.Heartbeat > 0 {
		skew.Position = nil
	}
	Save(s, skewKey, skew)
	return []source.Report{{Kind: event.KindClockSkew, Fact: skew, Worse: true}}
}

// latest returns the event that says most about the sender's clock now, if any does.
func latest(a source.Arrival) (found *source.Arrived) {
	if a.Via == event.ViaImport {
		return nil
	}
	for i := range a.Events {
		e := &a.Events[i]
		fresh := e.Novelty != source.Duplicate || e.Heartbeat > 0
		if fresh && e.OccurredAt != 0 && (found == nil || e.OccurredAt > found.OccurredAt) {
			found = e
		}
	}
	return found
}

// noteRightTime handles an arrival that is not from the future. It resolves the finding once
// that has been so for skewSettles.
func noteRightTime(s source.State, skew event.ClockAhead, at event.Time) []source.Report {
	switch {
	case skew.Since == 0: // There is no finding.
	case skew.Until == 0:
		skew.Until = at
		Save(s, skewKey, skew)
	case at.Sub(skew.Until) >= skewSettles:
		s.Set(skewKey, nil)
		return []source.Report{{Kind: event.KindClockSkew, Fact: event.ClockCorrected{ClockAhead: skew}, Over: true}}
	}
	return nil
}
