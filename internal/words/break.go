package words

import (
	"fmt"

	"cairn/internal/event"
	"cairn/internal/ledger"
)

var breakReasons = map[ledger.Reason]string{
	ledger.BehindPin:    "the database does not hold the pinned checkpoint, as after a restore or a failover",
	ledger.BadHead:      "the database's checkpoint is not validly signed, or its stored hashes do not match it",
	ledger.UnsignedRows: "the database holds events beyond its checkpoint, which Cairn did not write",
	ledger.KeyReplaced:  "the signing key was replaced",
	ledger.DatabaseLost: "the database was lost and the trail was resumed in an empty one",
}

// Break says why an epoch of the ledger began, and which positions that touches.
func Break(b event.BreakSummary) string {
	text := fmt.Sprintf("A new epoch began at position %d because %s.", b.Start, breakReasons[b.Reason])
	if b.PinEnd > b.LostFrom {
		text += fmt.Sprintf(" Positions %d to %d were signed, and are lost or can no longer be proven.", b.LostFrom, b.PinEnd-1)
	}
	if b.MaybeEarlier {
		text += " The loss may begin earlier."
	}
	if b.LostFrom < b.LastGoodEnd {
		text += " Other events may now have those positions."
	}
	if b.Unsigned > 0 {
		text += fmt.Sprintf(" No checkpoint covers the %d stored at positions %d to %d.", b.Unsigned, b.LastGoodEnd, b.Start-1)
	}
	return text
}
