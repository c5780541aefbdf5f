package event

import "encoding/json"

// A FindingKind says what sort of thing is wrong.
type FindingKind string

// The kinds of finding.
const (
	KindGap         FindingKind = "gap"
	KindChainBreak  FindingKind = "chain_break"
	KindRollback    FindingKind = "rollback"
	KindConflict    FindingKind = "conflict"
	KindMissing     FindingKind = "missing"
	KindAltered     FindingKind = "altered"
	KindUnlisted    FindingKind = "unlisted"
	KindSilent      FindingKind = "silent"
	KindClockSkew   FindingKind = "clock_skew"
	KindUnreadable  FindingKind = "unreadable"
	KindUndated     FindingKind = "undated"
	KindOversize    FindingKind = "oversize"
	KindLedgerBreak FindingKind = "ledger_break"
	KindDamage      FindingKind = "damage"
	KindOutage      FindingKind = "outage"
	KindLowDisk     FindingKind = "low_disk"
	KindWitness     FindingKind = "witness"
	KindRule        FindingKind = "rule"
	KindUnreachable FindingKind = "unreachable"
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

// IsAcknowledgedDamage reports whether f is about damage to the trail that a person has accepted.
func (f Finding) IsAcknowledgedDamage() bool { return f.Kind == KindDamage && f.State == Acknowledged }

// FindingType starts the type of each event that changes a finding, such as
// "finding.opened". The event's bytes are the Finding as JSON.
const FindingType = "finding."

// FindingKinds lists every kind, sorted.
func FindingKinds() []FindingKind {
	return []FindingKind{
		KindAltered, KindChainBreak, KindClockSkew, KindConflict, KindDamage, KindGap,
		KindLedgerBreak, KindLowDisk, KindMissing, KindOutage, KindOversize, KindRollback,
		KindRule, KindSilent, KindUndated, KindUnlisted, KindUnreachable, KindUnreadable, KindWitness,
	}
}
