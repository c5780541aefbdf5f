package check

import (
	"fmt"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/words"
)

const (
	undatedKey = string(event.KindUndated)
	// A sender that misspells one time misspells them all, and each change of a finding is an
	// event. So past undatedEach events, the finding changes only when their number has
	// doubled, or after undatedRest.
	undatedEach = 100
	undatedRest = time.Hour
)

// Undated reports each new event that has a time which could not be read. It runs for every kind.
type Undated struct{}

// An undated names the field and leaves out its value, which is the event's content.
type undated struct {
	Position int64  `json:"position"`
	Field    string `json:"field"`
	NoZone   bool   `json:"no_zone"`
}

type undatedState struct {
	Tally[undated]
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
	var found []undated
	for _, e := range a.Events {
		if e.BadTime != nil && e.Novelty != source.Duplicate {
			found = append(found, undated{e.StoredAt, Brief(e.BadTime.Field), e.BadTime.NoZone})
		}
	}
	if len(found) == 0 {
		return nil
	}
	state := Load[undatedState](s, undatedKey)
	state.Add(found...)
	isNews := a.Via == event.ViaImport || state.Count <= undatedEach ||
		state.Count >= 2*state.Reported || a.At.Sub(state.ReportedAt) >= undatedRest
	if !isNews {
		Save(s, undatedKey, state)
		return nil
	}
	state.Reported, state.ReportedAt = state.Count, a.At
	Save(s, undatedKey, state)

	newest := found[len(found)-1]
	fault := "is not a time that Cairn can read"
	if newest.NoZone {
		fault = "has no time zone"
	}
	detail := fmt.Sprintf("%s dated by arrival. In the latest, at position %d, the field %s %s.",
		words.Plural(state.Count, "event is", "events are"), newest.Position, newest.Field, fault)
	return []source.Report{{Kind: event.KindUndated, Detail: detail, Evidence: state.Tally, Worse: true}}
}
