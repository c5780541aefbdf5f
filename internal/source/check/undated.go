package check

import (
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
)

const (
	undatedKey = string(event.KindUndated)
	// A sender that writes one time badly writes them all badly, and each change of a finding
	// is an event. So after undatedReportAll events, the finding changes only when their number
	// has doubled, or when undatedInterval has passed.
	undatedReportAll = 100
	undatedInterval  = time.Hour
)

// Undated reports each new event that has a time which could not be read. It runs for every kind.
type Undated struct{}

type undatedState struct {
	event.Tally[event.UndatedEvent]
	// Reported is the count that the finding gives, as of ReportedAt.
	Reported   int64      `json:"reported"`
	ReportedAt event.Time `json:"reported_at"`
}

// Needs implements source.Checker.
func (Undated) Needs(a source.Arrival) []string {
	for _, e := range a.Events {
		if e.BadTime != nil {
			return []string{undatedKey}
		}
	}
	return nil
}

// Check implements source.Checker.
func (Undated) Check(s source.State, a source.Arrival) []source.Report {
	var found []event.UndatedEvent
	for _, e := range a.Events {
		if e.BadTime != nil && e.Novelty != source.Duplicate {
			found = append(found, event.UndatedEvent{Position: e.StoredAt, Field: Brief(e.BadTime.Field), NoZone: e.BadTime.NoZone})
		}
	}
	if len(found) == 0 {
		return nil
	}
	state := Load[undatedState](s, undatedKey)
	state.Add(found...)
	isNews := a.Via == event.ViaImport || state.Count <= undatedReportAll ||
		state.Count >= 2*state.Reported || a.At.Sub(state.ReportedAt) >= undatedInterval
	if !isNews {
		Save(s, undatedKey, state)
		return nil
	}
	state.Reported, state.ReportedAt = state.Count, a.At
	Save(s, undatedKey, state)

	return []source.Report{{Kind: event.KindUndated, Fact: state.Tally, Worse: true}}
}
