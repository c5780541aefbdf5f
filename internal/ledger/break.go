package ledger

import (
	"fmt"
	"strings"
)

// BreakType is the type of the first event of every epoch but the first.
const BreakType = "ledger_break"

// A Reason says why an epoch ended.
type Reason string

// The reasons for a break.
const (
	BehindPin    Reason = "behind_pin"
	BadHead      Reason = "bad_head"
	UnsignedRows Reason = "unsigned_rows"
	KeyReplaced  Reason = "key_replaced"
	DatabaseLost Reason = "database_lost"
)

var reasons = map[Reason]string{
	BehindPin:    "the database does not hold the pinned checkpoint, as after a restore or a failover",
	BadHead:      "the database's checkpoint is not validly signed, or its stored hashes do not match it",
	UnsignedRows: "the database holds events beyond its checkpoint, which Cairn did not write",
	KeyReplaced:  "the signing key was replaced",
	DatabaseLost: "the database was lost and the trail was resumed in an empty one",
}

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
	// PreviousKey verifies LastGood, if the key was replaced.
	PreviousKey string `json:"previous_key,omitempty"`
}

// String says what happened and which positions it touches.
func (b Break) String() string {
	var s strings.Builder
	fmt.Fprintf(&s, "A new epoch began at position %d because %s.", b.Start, reasons[b.Reason])
	// A note that is absent parses to the zero Checkpoint, which ends at 0.
	good, _ := ParseCheckpoint(b.LastGood)
	if pin, _ := ParseCheckpoint(b.Pin); pin.End() > good.End() {
		fmt.Fprintf(&s, " Positions %d to %d were signed, and are lost or can no longer be proven.", good.End(), pin.End()-1)
	}
	if b.Unsigned > 0 {
		fmt.Fprintf(&s, " No checkpoint covers the %d stored at positions %d to %d.", b.Unsigned, good.End(), b.Start-1)
	}
	return s.String()
}
