package verify

import (
	"encoding/json"
	"slices"

	"cairn/internal/event"
	"cairn/internal/words"
)

// Evidence is a report's damage and problems, in the form that a damage finding stores. A person
// who acknowledges the finding accepts exactly this, so the form must never change.
type Evidence struct {
	Damage []StoredDamage       `json:"damage,omitempty"`
	More   event.UnlistedDamage `json:"more,omitzero"`
	// Problems are stored as their sentences, and are recognised by them.
	Problems []string `json:"problems,omitempty"`
}

// StoredDamage is Damage whose JSON also has the fault in words. Those are for people, and are
// never read back.
type StoredDamage struct{ event.Damage }

// MarshalJSON adds the words.
func (d StoredDamage) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		event.Damage
		Text string `json:"text"`
	}{d.Damage, words.Fault(d.Fault)})
}

// Evidence returns what a damage finding should store about the report.
func (r *Report) Evidence() Evidence {
	evidence := Evidence{More: r.More}
	for _, damage := range r.Damage {
		evidence.Damage = append(evidence.Damage, StoredDamage{damage})
	}
	for _, problem := range r.Problems {
		evidence.Problems = append(evidence.Problems, words.Problem(problem))
	}
	return evidence
}

// Count returns how many runs of damage and problems the evidence lists.
func (e Evidence) Count() int { return len(e.Damage) + len(e.Problems) }

// holds reports whether the evidence includes exactly that failure.
func (e Evidence) holds(failure event.VerifyFailure) bool {
	switch f := failure.(type) {
	case event.Damage:
		return slices.Contains(e.Damage, StoredDamage{f})
	case event.UnlistedDamage:
		return f == e.More
	case event.Problem:
		return slices.Contains(e.Problems, words.Problem(f))
	}
	return false
}
