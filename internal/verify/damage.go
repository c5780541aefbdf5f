package verify

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"cairn/internal/ledger"
)

// A Fault is a sort of damage.
type Fault string

// The faults, as findings and their acknowledgements hold them.
const (
	Changed       Fault = "changed"
	BadBytes      Fault = "bad_bytes"
	Missing       Fault = "missing"
	Inserted      Fault = "inserted"
	BadTiles      Fault = "bad_tiles"
	BadFinding    Fault = "bad_finding"
	BadSieve      Fault = "bad_sieve"
	BadFile       Fault = "bad_file"
	BehindPin     Fault = "behind_pin"
	BadJSONB      Fault = "bad_jsonb"
	StrayDelivery Fault = "stray_delivery"
)

// Each completes the sentence "position 7: …".
var faultTexts = map[Fault]string{
	Changed:       "changed: the columns or the bytes are not the ones signed",
	BadBytes:      "the delivery that holds the bytes is changed, damaged or missing",
	Missing:       "missing: signed, but not in the database",
	Inserted:      "inserted: a row that Cairn did not write",
	BadTiles:      "the ledger's stored hashes are not the ones signed, so nothing here is proven",
	BadFinding:    "the finding table disagrees with the finding recorded here",
	BadSieve:      "the sieve table would hide these from searches; delete its rows, and the server makes them again",
	BadFile:       "the archive's file is missing or changed",
	BadJSONB:      "the jsonb column, which only psql reads, does not hold the event",
	StrayDelivery: "inserted: a delivery that Cairn did not write",
	BehindPin:     "pinned, but the database's checkpoint does not contain them: it was restored or cut",
}

// Damage is a fault over a run of positions.
type Damage struct {
	Fault Fault `json:"fault"`
	First int64 `json:"first_position"`
	Last  int64 `json:"last_position"`
	// Seen is a hash of what is there instead, so that accepting one edit accepts no other.
	Seen ledger.Hash `json:"seen"`
}

func (d Damage) String() string {
	if d.First == d.Last {
		return fmt.Sprintf("position %d: %s", d.First, faultTexts[d.Fault])
	}
	return fmt.Sprintf("positions %d to %d: %s", d.First, d.Last, faultTexts[d.Fault])
}

// MarshalJSON adds the fault's sentence, which is for people and is never read back.
func (d Damage) MarshalJSON() ([]byte, error) {
	type fields Damage
	return json.Marshal(struct {
		fields
		Text string `json:"text"`
	}{fields(d), faultTexts[d.Fault]})
}

// Harm is what is wrong with a trail, and the evidence of a damage finding.
type Harm struct {
	// Damage is in order of position.
	Damage []Damage `json:"damage,omitempty"`
	More   More     `json:"more,omitzero"`
	// Problems are failures that have no position. Acknowledgements hold their words, so
	// rewording one makes a trail that was accepted fail again.
	Problems []string `json:"problems,omitempty"`
}

const maxDamage = 1000

// More is the damage past the first maxDamage runs.
type More struct {
	Positions int64 `json:"positions"`
	// Seen is a hash of where they are, and of what is there.
	Seen ledger.Hash `json:"seen"`
}

// damage returns the hash of the run that now holds those positions.
func (r *Report) damage(fault Fault, first, last int64) (seen *ledger.Hash) {
	if i, ok := r.newest[fault]; ok && first >= r.Damage[i].First && first-1 <= r.Damage[i].Last {
		r.Damage[i].Last = max(r.Damage[i].Last, last)
		return &r.Damage[i].Seen
	}
	if len(r.Damage) == maxDamage {
		r.More = More{r.More.Positions + last - first + 1, sha256.Sum256(fmt.Appendf(r.More.Seen[:], "%s %d %d", fault, first, last))}
		return &r.More.Seen
	}
	if r.newest == nil {
		r.newest = map[Fault]int{}
	}
	r.newest[fault], r.Damage = len(r.Damage), append(r.Damage, Damage{Fault: fault, First: first, Last: last})
	return &r.Damage[len(r.Damage)-1].Seen
}

// saw is damage at one position, with the hashes of what is there.
func (r *Report) saw(fault Fault, position int64, hashes ...ledger.Hash) {
	seen := r.damage(fault, position, position)
	for _, h := range hashes {
		*seen = sha256.Sum256(append(seen[:], h[:]...))
	}
}

func (r *Report) problem(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}
