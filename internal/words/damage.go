package words

import (
	"fmt"

	"cairn/internal/event"
)

var faultClauses = map[event.Fault]string{
	event.FaultChanged:       "changed: the columns or the bytes are not the ones signed",
	event.FaultBadBytes:      "the delivery that holds the bytes is changed, damaged or missing",
	event.FaultMissing:       "missing: signed, but not in the database",
	event.FaultInserted:      "inserted: a row that Cairn did not write",
	event.FaultBadTiles:      "the ledger's stored hashes are not the ones signed, so nothing here is proven",
	event.FaultBadFinding:    "the finding table disagrees with the finding recorded here",
	event.FaultBadSegment:    "the segment that holds these, or its index, is not the one signed",
	event.FaultStrayChunk:    "inserted: a part of a segment that Cairn did not write",
	event.FaultBadFile:       "the archive's file is missing or changed",
	event.FaultBadJSONB:      "the jsonb column, which only psql reads, does not hold the event",
	event.FaultStrayDelivery: "inserted: a delivery that Cairn did not write",
	event.FaultBehindPin:     "pinned, but the database's checkpoint does not contain them: it was restored or cut",
}

// Fault returns the clause that completes "position 7: …".
func Fault(fault event.Fault) string { return faultClauses[fault] }

// Damage names the positions and their fault, with no capital and no full stop.
func Damage(d event.Damage) string {
	if d.First == d.Last {
		return fmt.Sprintf("position %d: %s", d.First, Fault(d.Fault))
	}
	return fmt.Sprintf("positions %d to %d: %s", d.First, d.Last, Fault(d.Fault))
}

// DamageFinding is the detail of a damage finding. It names the first failure and counts the
// rest, so there must be at least one. The problems are sentences, as the finding stores them.
func DamageFinding(damage []event.Damage, problems []string) string {
	var text string
	if len(damage) > 0 {
		text = fmt.Sprintf("The stored trail fails its check at %s.", Damage(damage[0]))
	} else {
		text = fmt.Sprintf("The stored trail fails its check because %s.", problems[0])
	}
	if others := len(damage) + len(problems) - 1; others > 0 {
		text += fmt.Sprintf(" It fails in %s.", Plural(others, "more way", "more ways"))
	}
	return text
}
