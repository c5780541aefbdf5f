package verify

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"cairn/internal/event"
)

// replayFindingChange applies a sound event to v.findings, and reports a change that could not
// honestly have been made. bytes is nil unless the event's type is that of such a change.
func (v *verifier) replayFindingChange(e *event.Event, bytes []byte) {
	after, changeType, isChange := v.findingChangeIn(e, bytes)
	// The custody state already includes the changes in the months that retention has removed.
	if !isChange || e.Position < v.custody.RemovedEnd() {
		return
	}
	before, known := v.findings[after.ID]
	v.findings[after.ID] = after
	byPerson := changeType == event.FindingType+"acknowledged"

	// Unsigned rows may hold changes that were never replayed, so only a finding whose history
	// comes after them can be judged.
	var forged bool
	if known {
		forged = before.Position >= v.unsignedEnd && !canFollow(before, after, byPerson)
	} else {
		// A planted row that the writer adopted must not pass for a person's acknowledgement.
		forged = after.ID >= v.unsignedEnd && after.State == event.Acknowledged && !byPerson
	}
	if forged {
		v.report.addDamageAt(event.FaultBadFinding, e.Position)
		return
	}
	if byPerson && after.Kind == event.KindLedgerBreak && after.State == event.Acknowledged {
		v.breaksAcknowledgedTo = e.Position
	}
}

// findingChangeIn returns the finding as an event leaves it, and that event's type. If the event
// was erased because of what it quoted, both are taken from its redaction.
func (v *verifier) findingChangeIn(e *event.Event, bytes []byte) (f event.Finding, changeType string, isChange bool) {
	redaction := v.redactions[e.Position]
	if redaction != nil && redaction.Finding != nil {
		return *redaction.Finding, redaction.Was, true
	}
	if bytes == nil {
		return event.Finding{}, "", false
	}
	var parsed event.Finding
	err := json.Unmarshal(bytes, &parsed)
	return parsed, e.Type, err == nil
}

// canFollow reports whether a finding can honestly go from one state to the next. The writer
// starts each change from the table's row, so it could sign an edit of that row into the ledger.
func canFollow(before, after event.Finding, byPerson bool) bool {
	if before.Kind != after.Kind || before.SenderKey != after.SenderKey || before.OpenedAt != after.OpenedAt {
		return false
	}
	if byPerson {
		// A person only acknowledges. That neither changes the facts nor resolves anything.
		sameFacts := before.Detail == after.Detail && slices.Equal(before.Evidence, after.Evidence)
		wasResolved, isResolved := before.State == event.Resolved, after.State == event.Resolved
		return sameFacts && wasResolved == isResolved
	}
	// Cairn may keep or clear an acknowledgement, but never makes one.
	if after.State == event.Acknowledged && before.State != event.Acknowledged {
		return false
	}
	cleared := after.AcknowledgedBy == "" && after.Note == ""
	kept := after.AcknowledgedBy == before.AcknowledgedBy && after.Note == before.Note
	return cleared || kept
}

// checkFindings compares the finding table, which the API serves, with the replayed events. It
// takes acknowledgements from the events alone.
func (v *verifier) checkFindings() {
	for i, b := range v.report.Breaks {
		v.report.Breaks[i].Acknowledged = v.breaksAcknowledgedTo > b.Start
	}
	inTable := map[int64]bool{}
	for _, row := range v.snapshot.Findings {
		inTable[row.ID] = true
		v.checkFindingRow(row)
	}
	for _, id := range slices.Sorted(maps.Keys(v.findings)) {
		f := v.findings[id]
		if !inTable[id] {
			v.report.addDamageAt(event.FaultBadFinding, f.Position)
		}
		if f.IsAcknowledgedDamage() {
			_ = json.Unmarshal(f.Evidence, &v.report.acknowledged) // What cannot be read is not accepted.
		}
		if f.State == event.Open && f.Kind != event.KindLedgerBreak {
			v.report.Open = append(v.report.Open, f)
		}
	}
}

func (v *verifier) checkFindingRow(row event.Finding) {
	signed, known := v.findings[row.ID]
	if reflect.DeepEqual(row, signed) {
		return
	}
	if row.Position > signed.Position && v.amongUnsignedRows(row.Position) {
		return // Its last change is in rows that a break has already reported.
	}
	if known {
		v.report.addDamageAt(event.FaultBadFinding, signed.Position)
	} else {
		v.report.addDamageAt(event.FaultBadFinding, row.Position)
	}
}

// amongUnsignedRows reports whether position is among rows that a break found unsigned.
func (v *verifier) amongUnsignedRows(position int64) bool {
	var previousEnd int64
	for _, e := range v.epochs {
		foundUnsigned := e.openingBreak != nil && e.openingBreak.Unsigned > 0
		if foundUnsigned && previousEnd <= position && position < e.Start {
			return true
		}
		previousEnd = e.End()
	}
	return false
}
