package report

import (
	"cmp"
	"encoding/json"
	"slices"

	"cairn/internal/event"
)

// faultKinds holds the kinds of finding that put a sender's record in doubt.
var faultKinds = []event.FindingKind{
	event.KindGap, event.KindChainBreak, event.KindRollback, event.KindMissing, event.KindAltered,
	event.KindUnlisted, event.KindConflict, event.KindOversize, event.KindUnreadable,
}

// relevantFindings returns the findings that belong in a report of p. It takes them newest first,
// as the store lists them, and returns them oldest first.
func (p Period) relevantFindings(all []event.Finding) []event.Finding {
	var relevant []event.Finding
	for _, f := range slices.Backward(all) {
		if p.isRelevant(f) {
			relevant = append(relevant, f)
		}
	}
	return relevant
}

// isRelevant reports whether f belongs in a report of p.
func (p Period) isRelevant(f event.Finding) bool {
	switch {
	case f.Kind == event.KindSilent:
		silence := silenceOf(f)
		return p.overlaps(silence.Since, cmp.Or(silence.Until, event.MaxTime))
	case f.State == event.Resolved:
		return p.overlaps(f.OpenedAt, f.ChangedAt)
	case slices.Contains(faultKinds, f.Kind), f.Kind == event.KindDamage, f.Kind == event.KindLedgerBreak:
		// Trouble in a record is often found late, and does not show when the events concerned
		// arrived. So it is relevant to every period until it is resolved.
		return true
	default:
		return f.OpenedAt < p.To
	}
}

// silenceOf reads the evidence of a finding of silence.
func silenceOf(f event.Finding) Silence {
	var silence Silence
	_ = json.Unmarshal(f.Evidence, &silence)
	return silence
}
