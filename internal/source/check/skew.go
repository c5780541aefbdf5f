package check

import (
	"fmt"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/words"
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

// skew is kept only while the finding is live.
type skew struct {
	Since event.Time `json:"since"`
	// The furthest event that was reported, which has no position if it was a heartbeat.
	OccurredAt event.Time `json:"occurred_at"`
	ReceivedAt event.Time `json:"received_at"`
	Position   *int64     `json:"position"`
	// Until is the first arrival with sane times since the last without.
	Until event.Time `json:"until"`
}

func (k skew) ahead() time.Duration { return k.OccurredAt.Sub(k.ReceivedAt) }

// Needs implements source.Checker.
func (Skew) Needs(a source.Arrival) []string {
	if a.Via == event.ViaImport {
		return nil
	}
	return []string{skewKey}
}

// Check implements source.Checker.
func (Skew) Check(s source.State, a source.Arrival) []source.Report {
	e := latest(a)
	if e == nil {
		return nil
	}
	k := Load[skew](s, skewKey)
	ahead := e.OccurredAt.Sub(a.At)
	switch {
	case ahead <= skewAllowed:
		return k.sane(s, a.At)
	case k.Since == 0:
		k.Since = a.At
	case ahead/2 <= k.ahead():
		// Each change of a finding is an event, so only a doubling is news.
		k.Until = 0
		Save(s, skewKey, k)
		return nil
	}
	k.OccurredAt, k.ReceivedAt, k.Position, k.Until = e.OccurredAt, a.At, &e.StoredAt, 0
	if e.Heartbeat > 0 {
		k.Position = nil
	}
	Save(s, skewKey, k)
	detail := fmt.Sprintf("Its clock is ahead of Cairn's: what arrived at %s is dated %s.", words.Time(k.ReceivedAt), words.Time(k.OccurredAt))
	return []source.Report{{Kind: event.KindClockSkew, Detail: detail, Evidence: k, Worse: true}}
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

func (k skew) sane(s source.State, at event.Time) []source.Report {
	switch {
	case k.Since == 0:
	case k.Until == 0:
		k.Until = at
		Save(s, skewKey, k)
	case at.Sub(k.Until) >= skewSettles:
		s.Set(skewKey, nil)
		detail := fmt.Sprintf("Its clock was ahead of Cairn's from %s to %s.", words.Time(k.Since), words.Time(k.Until))
		return []source.Report{{Kind: event.KindClockSkew, Detail: detail, Evidence: k, Over: true}}
	}
	return nil
}
