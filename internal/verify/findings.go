package verify

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"cairn/internal/event"
)

// replay applies a sound event that changes a finding. Other events pass nil.
func (v *verifier) replay(bytes []byte) {
	var f event.Finding
	if bytes == nil || json.Unmarshal(bytes, &f) != nil {
		return
	}
	v.findings[f.ID] = f
	if f.Kind == event.KindLedgerBreak && f.State == event.Acknowledged {
		v.breaksSeenTo = f.Position
	}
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
		if !reflect.DeepEqual(row, v.findings[row.ID]) && !unsigned(epochs, row.Position) {
			v.report.damage(BadFinding, row.Position, row.Position)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(v.findings)) {
		f := v.findings[id]
		if _, lost := unseen[id]; lost {
			v.report.damage(BadFinding, f.Position, f.Position)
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
