package bundle

import (
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/words"
)

// warnOfDamage says if the search may have missed a match.
func (m *maker) warnOfDamage() error {
	for _, warning := range words.Warnings(m.Events.DamageWarnings()) {
		if !slices.Contains(m.manifest.Warnings, warning) {
			m.manifest.Warnings = append(m.manifest.Warnings, warning)
		}
	}
	unsigned, err := m.Trail.Unsigned(m.ctx)
	if err != nil {
		return err
	}
	for _, run := range unsigned {
		m.manifest.Warnings = append(m.manifest.Warnings,
			fmt.Sprintf("the rows at positions %d to %d were not searched, because no checkpoint covers them", max(run.First, -1), run.Last))
	}
	if m.Sound == nil {
		return nil
	}
	sound, err := m.Sound(m.ctx)
	if !sound {
		m.manifest.Warnings = append(m.manifest.Warnings,
			"the server's check of the trail has found damage or a break, so matches may be missing; ask for the output of `cairn verify`")
	}
	return err
}

func (m *maker) warnOf(leftOut event.Ranges, why string) {
	if len(leftOut) > 0 {
		m.manifest.Warnings = append(m.manifest.Warnings, fmt.Sprintf("%s left out, because %s: positions %s",
			words.Plural(leftOut.Count(), "matching row is", "matching rows are"), why, words.Ranges(leftOut)))
	}
}

// warnOfOmissions says which matches the bundle leaves out, and why.
func (m *maker) warnOfOmissions() {
	m.warnOf(m.unsigned, "no checkpoint covers them")
	sources := m.manifest.Sources
	if sources.Has(event.Own) {
		m.warnOf(m.unexplained, "they were redacted, and the events that record that have left the database")
	} else {
		m.warnOf(m.unexplained, "they were redacted, and the events that record that are outside the bundle's sources")
	}
	if !sources.All() {
		// Every checker shows warnings, even one that does not know the member "sources".
		m.manifest.Warnings = append(m.manifest.Warnings, "this bundle covers only "+words.Sources(sources)+", and says nothing of any other")
	}
	m.warnOf(m.withheld, "they hold the queries of other readers, which only an admin may export")
	if len(m.bodyWithheld) > 0 {
		m.manifest.Warnings = append(m.manifest.Warnings, fmt.Sprintf(
			"the deliveries of positions %s are left out, because they also hold the queries of other readers", words.Ranges(m.bodyWithheld)))
	}
}
