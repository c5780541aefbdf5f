package event

import "golang.org/x/mod/sumdb/tlog"

// A Fault is a way in which stored data can differ from what Cairn signed.
type Fault string

// The faults. Findings and their acknowledgements store these values.
const (
	FaultChanged       Fault = "changed"
	FaultBadBytes      Fault = "bad_bytes"
	FaultMissing       Fault = "missing"
	FaultInserted      Fault = "inserted"
	FaultBadTiles      Fault = "bad_tiles"
	FaultBadFinding    Fault = "bad_finding"
	FaultBadSegment    Fault = "bad_segment"
	FaultStrayChunk    Fault = "stray_chunk"
	FaultBadFile       Fault = "bad_file"
	FaultBehindPin     Fault = "behind_pin"
	FaultBadJSONB      Fault = "bad_jsonb"
	FaultStrayDelivery Fault = "stray_delivery"
)

// Damage is one fault over a run of positions.
type Damage struct {
	Fault Fault `json:"fault"`
	First int64 `json:"first_position"`
	Last  int64 `json:"last_position"`
	// Seen is a hash of what is stored there now. With it, acknowledging one edit does not
	// accept a later edit of the same rows.
	Seen tlog.Hash `json:"seen"`
}

// UnlistedDamage sums up the damage that verify found after its list was full.
type UnlistedDamage struct {
	Positions int64 `json:"positions"`
	// Seen is a hash of where those positions are, and of what is stored there.
	Seen tlog.Hash `json:"seen"`
}
