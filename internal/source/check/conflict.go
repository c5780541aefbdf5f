package check

import (
	"cairn/internal/event"
	"cairn/internal/source"
)

// Conflicts is the default checker. It reports events that reuse an identity
// with other content.
type Conflicts struct{}

// Needs implements source.Checker. An honest arrival reads no state.
func (Conflicts) Needs(source.Arrival) []string { return nil }

// Check implements source.Checker.
func (Conflicts) Check(s source.State, a source.Arrival) []source.Report {
	var found []event.Conflict
	for _, e := range a.Events {
		if e.Novelty == source.Differing {
			found = append(found, event.Conflict{ID: Brief(e.ID), Position: e.StoredAt, First: e.Rival})
		}
	}
	return Count(s, event.KindConflict, found...)
}
