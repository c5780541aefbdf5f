package event

import (
	"encoding/json"
	"maps"
	"slices"
)

// A FindingKind says what sort of thing is wrong.
type FindingKind string

// The kinds of finding.
const (
	KindConflict    FindingKind = "conflict"
	KindUnreadable  FindingKind = "unreadable"
	KindOversize    FindingKind = "oversize"
	KindLedgerBreak FindingKind = "ledger_break"
)

// A FindingState is where a finding stands. Open and acknowledged findings are
// live: there is at most one of those for each kind and sender.
type FindingState string

// The states of a finding.
const (
	Open         FindingState = "open"
	Acknowledged FindingState = "acknowledged"
	Resolved     FindingState = "resolved"
)

// A Finding is something wrong with the trail, as of its latest change.
type Finding struct {
	// ID is the position of the event that opened the finding.
	ID   int64       `json:"id,string"`
	Kind FindingKind `json:"kind"`
	SenderKey
	State FindingState `json:"state"`
	// Detail says what is wrong in a sentence or two.
	Detail string `json:"detail"`
	// Evidence holds the counts, ranges and ids behind Detail.
	Evidence json.RawMessage `json:"evidence"`
	OpenedAt Time            `json:"opened_at"`

	// ChangedAt and Position are those of the event of the latest change.
	ChangedAt Time  `json:"changed_at"`
	Position  int64 `json:"position"`

	// AcknowledgedBy and Note are cleared when new evidence reopens the finding.
	AcknowledgedBy string `json:"acknowledged_by"`
	Note           string `json:"note"`
}

// FindingType starts the type of each event that changes a finding, such as
// "finding.opened". The event's bytes are the Finding as JSON.
const FindingType = "finding."

// Advice says what a person should do about a finding of this kind.
func (k FindingKind) Advice() string { return advice[k] }

// FindingKinds lists every kind, sorted.
func FindingKinds() []FindingKind { return slices.Sorted(maps.Keys(advice)) }

var advice = map[FindingKind]string{
	KindConflict: "Compare the events that share the id; all of them are stored. " +
		"Look for two machines that send under one name, or a sender that rewrites its records.",
	KindUnreadable: "Open the stored body to see what was sent, and correct the sender or the source's kind. " +
		"The records inside it cannot be searched until they are sent again in a readable form.",
	KindOversize: "The refused body was not stored. Make the sender's batches smaller, or raise the limit " +
		"under [limits] in the configuration, then have the sender send it again.",
	KindLedgerBreak: "If the database was restored or failed over, have senders send the lost period again. " +
		"If nobody did that, treat it as tampering. Run `cairn verify`, and acknowledge with the cause.",
}
