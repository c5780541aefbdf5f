package check

import (
	"fmt"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/words"
)

// Conflicts is the default checker. It reports events that reuse an identity
// with other content.
type Conflicts struct{}

type conflict struct {
	ID       string `json:"id,omitempty"`
	Position int64  `json:"position"`
	First    int64  `json:"first_position"`
}

// Needs implements source.Checker. An honest arrival reads no state.
func (Conflicts) Needs(source.Arrival) []string { return nil }

// Check implements source.Checker.
func (Conflicts) Check(s source.State, a source.Arrival) []source.Report {
	var found []conflict
	for _, e := range a.Events {
		if e.Novelty == source.Differing {
			found = append(found, conflict{Brief(e.ID), e.StoredAt, e.Rival})
		}
	}
	return Count(s, event.KindConflict, found, func(total int64, c conflict) string {
		return fmt.Sprintf("%s the id of an earlier one with other content. The latest is id %q, at positions %d and %d.",
			words.Plural(total, "event reuses", "events reuse"), c.ID, c.First, c.Position)
	})
}
