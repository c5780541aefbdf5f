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
	KindGap: "Have the sender send that range again, or load a UniSSH or CodeHerder export with `cairn import`; either resolves this. " +
		"If the sender no longer has the records, they are lost: acknowledge with the cause.",
	KindChainBreak: "The sender's own proof fails here, so its records or its state were changed. " +
		"Compare them with the sender's backups, and find out who could write to its storage.",
	KindRollback: "The sender went back to an earlier state. Confirm that someone restored it, " +
		"then do again what the restore undid, above all each removal of access.",
	KindMissing: "The sender had these, and Cairn does not. Have it send them again, or load them with `cairn import`. " +
		"If they are gone, or were part of an agent's log or of syslog, acknowledge with the cause.",
	KindAltered: "What is stored is not what the sender's proof covers. Compare it with the sender's own copy, " +
		"and look for a proxy or a tool that rewrites bodies, or for someone else who knows the secret.",
	KindUnlisted: "No proof from the sender covers these deliveries. Look them up at the sender: one that it committed " +
		"over five minutes late is innocent. If it does not know them, someone else has the secret, so rotate it.",
	KindSilent: "Check that the sender is running and can reach Cairn, and whether its credential is being refused. " +
		"If it is gone for good, retire it. If it is often this quiet, raise its silent_after.",
	KindClockSkew: "Correct the sender's clock, and find out whether someone set it. " +
		"Until then, search its events by the time of arrival.",
	KindConflict: "Compare the events that share the id; all of them are stored. " +
		"Look for two machines that send under one name, or a sender that rewrites its records.",
	KindUnreadable: "Open the stored body to see what was sent, and correct the sender or the source's kind. " +
		"The records inside it cannot be searched until they are sent again in a readable form.",
	KindUndated: "Give the source a time_zone if its times have none. Otherwise name a better field as time under [source.fields], " +
		"or correct the sender. Try it with `cairn import json --dry-run`. Stored events keep the time of their arrival, so search them by that.",
	KindOversize: "The refused body was not stored. Make the sender's batches smaller, or raise the limit " +
		"under [limits] in the configuration, then have the sender send it again.",
	KindLedgerBreak: "If the database was restored or failed over, have senders send the lost period again. " +
		"If nobody did that, treat it as tampering. Run `cairn verify`, and acknowledge with the cause.",
	KindOutage: "Record the cause and the remedy of each outage with `cairn outages explain`, which resolves this. " +
		"Senders that do not retry, such as GitHub and syslog over UDP, may have lost events: have them send that time again.",
	KindLowDisk: "Enlarge the disk, remove other files from it, or turn on the archive or retention. " +
		"Once it is full, Cairn cannot store what arrives, and senders that do not retry lose events.",
	KindWitness: "If the witness does not know the trail, have it registered, which resolves this. If it has seen another history, " +
		"the database was restored or rewritten, or a second server runs on a copy with the same key: find out which, and acknowledge with the cause.",
	KindRule: "Open the events that matched, and find out whether they were meant. Acknowledge with the answer; " +
		"the next match opens this again. If the rule is too eager, narrow its query or raise its count.",
	KindDamage: "Cairn's own copy is not what it signed. Keep the database as it is, run `cairn verify` for the whole list, " +
		"and find out who or what could write to it. Compare it with a backup, and acknowledge with the cause.",
}
