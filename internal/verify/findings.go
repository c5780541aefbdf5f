package verify

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"cairn/internal/event"
)

// replay applies a sound event that changes a finding. Other events pass nil.
func (v *verifier) replay(e *event.Event, bytes []byte) {
	f, change, ok := v.changeIn(e, bytes)
	if !ok || e.Position < v.custody.RemovedEnd() {
		return
	}
	before, known := v.findings[f.ID]
	v.findings[f.ID] = f
	byPerson := change == event.FindingType+"acknowledged"
	switch {
	// Unsigned rows may hold changes that were never replayed.
	case known && before.Position >= v.unsignedTo && !follows(before, f, byPerson):
		v.report.damage(BadFinding, e.Position, e.Position)
	// A planted row that was adopted must not pass for a person's acknowledgement.
	case !known && f.ID >= v.unsignedTo && f.State == event.Acknowledged && !byPerson:
		v.report.damage(BadFinding, e.Position, e.Position)
	case byPerson && f.Kind == event.KindLedgerBreak && f.State == event.Acknowledged:
		v.breaksSeenTo = e.Position
	}
}

// changeIn returns the finding as an event leaves it, and that event's type. If the event was
// erased for what it quoted, its redaction says both.
func (v *verifier) changeIn(e *event.Event, bytes []byte) (f event.Finding, change string, ok bool) {
	if r := v.erased.events[e.Position]; r != nil && r.Finding != nil {
		return *r.Finding, r.Was, true
	}
	ok = bytes != nil && json.Unmarshal(bytes, &f) == nil
	return f, e.Type, ok
}

// follows reports whether a finding can honestly go from one state to the next.
// The writer starts each change from the table's row, so it would otherwise sign
// an edit of that row into the ledger.
func follows(before, after event.Finding, byPerson bool) bool {
	if before.Kind != after.Kind || before.SenderKey != after.SenderKey || before.OpenedAt != after.OpenedAt {
		return false
	}
	if byPerson {
		return before.Detail == after.Detail && slices.Equal(before.Evidence, after.Evidence) &&
			(before.State == event.Resolved) == (after.State == event.Resolved)
	}
	if after.State == event.Acknowledged && before.State != event.Acknowledged {
		return false
	}
	return after.AcknowledgedBy == "" && after.Note == "" || after.AcknowledgedBy == before.AcknowledgedBy && after.Note == before.Note
}

// checkFindings compares the finding table, which the API serves, with the
// events. It takes acknowledgements from the events alone.
func (v *verifier) checkFindings(epochs []epoch, table []event.Finding) {
	for i, b := range v.report.Breaks {
		v.report.Breaks[i].Acknowledged = v.breaksSeenTo > b.Start
	}
	unseen := maps.Clone(v.findings)
	for _, row := range table {
		delete(unseen, row.ID)
		signed, known := v.findings[row.ID]
		switch {
		case reflect.DeepEqual(row, signed):
		case row.Position > signed.Position && unsigned(epochs, row.Position):
		case known:
			v.report.damage(BadFinding, signed.Position, signed.Position)
		default:
			v.report.damage(BadFinding, row.Position, row.Position)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(v.findings)) {
		f := v.findings[id]
		if _, lost := unseen[id]; lost {
			v.report.damage(BadFinding, f.Position, f.Position)
		}
		if f.State == event.Acknowledged && f.Kind == event.KindDamage {
			_ = json.Unmarshal(f.Evidence, &v.report.accepted)
		}
		if f.State == event.Open && f.Kind != event.KindLedgerBreak {
			v.report.Open = append(v.report.Open, f)
		}
	}
}

// unsigned reports whether position is among rows that a break found unsigned.
func unsigned(epochs []epoch, position int64) bool {
	var from int64
	for _, e := range epochs {
		if e.broken != nil && e.broken.Unsigned > 0 && position >= from && position < e.Start {
			return true
		}
		from = e.End()
	}
	return false
}
