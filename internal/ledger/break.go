package ledger

import (
	"cmp"

	"cairn/internal/event"
)

// BreakType is the type of the first event of every epoch but the first.
const BreakType = "ledger_break"

// A Reason says why an epoch ended.
type Reason = event.BreakReason

// The reasons for a break.
const (
	BehindPin    Reason = "behind_pin"
	BadHead      Reason = "bad_head"
	UnsignedRows Reason = "unsigned_rows"
	KeyReplaced  Reason = "key_replaced"
	DatabaseLost Reason = "database_lost"
)

// A Break is the bytes of a ledger_break event, as JSON. It links an epoch to
// what came before, so a verifier needs only the newest checkpoint and key.
type Break struct {
	Reason Reason `json:"reason"`
	// Start is the position of this event, the first of the new epoch.
	Start int64 `json:"start"`
	// LastGood is the newest signed checkpoint that the database held, if any.
	LastGood string `json:"last_good"`
	// Pin is the pinned checkpoint, if there was one.
	Pin string `json:"pin"`
	// Unsigned counts the rows found between LastGood's end and Start.
	Unsigned int64 `json:"unsigned"`
	// LostFrom is the first lost position, if that lies under LastGood, where another event now
	// has it. MaybeEarlier says that the loss may begin before it.
	LostFrom     *int64 `json:"lost_from,omitempty"`
	MaybeEarlier bool   `json:"maybe_earlier,omitempty"`
	// PreviousKey verifies LastGood, if the key was replaced.
	PreviousKey string `json:"previous_key,omitempty"`
}

// Summary returns the reason for the break, and the positions that it touches.
func (b Break) Summary() event.BreakSummary {
	// A note that is absent parses to the zero Checkpoint, which ends at 0.
	lastGood, _ := ParseCheckpoint(b.LastGood)
	pin, _ := ParseCheckpoint(b.Pin)
	return event.BreakSummary{
		Reason: b.Reason, Start: b.Start, LastGoodEnd: lastGood.End(), PinEnd: pin.End(), Unsigned: b.Unsigned,
		LostFrom: *cmp.Or(b.LostFrom, new(lastGood.End())), MaybeEarlier: b.MaybeEarlier,
	}
}
