package verify

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"cairn/internal/check"
	"cairn/internal/custody"
	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/terminal"
)

// A Fault is a sort of damage.
type Fault string

// The faults. Each completes the sentence "position 7: …". Acknowledgements hold these words,
// and those of each problem, so rewording one makes damage that was accepted fail again.
const (
	Changed    Fault = "changed: the columns or the bytes are not the ones signed"
	BadBytes   Fault = "the delivery that holds the bytes is changed, damaged or missing"
	Missing    Fault = "missing: signed, but not in the database"
	Inserted   Fault = "inserted: a row that Cairn did not write"
	BadTiles   Fault = "the ledger's stored hashes are not the ones signed, so nothing here is proven"
	BadFinding Fault = "the finding table disagrees with the finding recorded here"
	BadSieve   Fault = "the sieve table would hide these from searches; delete its rows, and the server makes them again"
	BadFile    Fault = "the archive's file is missing or changed"
	BehindPin  Fault = "pinned, but the database's checkpoint does not contain them: it was restored or cut"
)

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
		return fmt.Sprintf("position %d: %s", d.First, d.Fault)
	}
	return fmt.Sprintf("positions %d to %d: %s", d.First, d.Last, d.Fault)
}

// A Break is the start of an epoch that follows another.
type Break struct {
	ledger.Break
	Acknowledged bool
}

// Harm is what is wrong with a trail, and the evidence of a damage finding.
type Harm struct {
	// Damage is in order of position. MoreDamage counts the positions past the
	// maxDamage runs that it holds.
	Damage     []Damage `json:"damage,omitempty"`
	MoreDamage int64    `json:"more_positions,omitempty"`
	// Problems are failures that have no position.
	Problems []string `json:"problems,omitempty"`
}

// A Report is what Run found.
type Report struct {
	// Head is the newest checkpoint, if it is validly signed.
	Head ledger.Checkpoint
	// Sound counts the events that match the ledger.
	Sound int64
	Harm
	Breaks []Break
	// Open lists the open findings about senders, which are not faults of this copy.
	Open []event.Finding

	// Unchecked says, for each archived month that was not checked, why not.
	Unchecked []string
	// Months are those in the database, as their sound events describe them. Custody is
	// what a retention event would restate now, with every finding.
	Months  []custody.Month
	Custody custody.State

	// accepted is the evidence that a person has acknowledged.
	accepted Harm
	newest   map[Fault]int // indexes into Damage
}

const maxDamage = 1000

// OK reports whether the trail is whole, apart from what was acknowledged.
func (r *Report) OK() bool { return len(r.Failures()) == 0 }

// Failures has a line for each thing that keeps the trail from being whole.
func (r *Report) Failures() []string { return r.lines(false) }

// Accepted has a line for each such thing that a person has acknowledged.
func (r *Report) Accepted() []string { return r.lines(true) }

func (r *Report) lines(acknowledged bool) []string {
	lines := []string{}
	add := func(accepted bool, what, text string) {
		if accepted && acknowledged {
			lines = append(lines, "acknowledged "+strings.ToLower(what)+" "+text)
		} else if accepted == acknowledged {
			lines = append(lines, what+" "+text)
		}
	}
	for _, b := range r.Breaks {
		if b.Acknowledged && acknowledged {
			lines = append(lines, "ledger break, acknowledged: "+b.String())
		} else if !b.Acknowledged {
			add(false, "LEDGER BREAK:", b.String()+" Acknowledge the ledger_break finding once you know the cause.")
		}
	}
	for _, p := range r.Problems {
		add(slices.Contains(r.accepted.Problems, p), "PROBLEM:", p)
	}
	for _, d := range r.Damage {
		add(slices.Contains(r.accepted.Damage, d), "DAMAGE at", d.String())
	}
	if r.MoreDamage > 0 {
		add(r.MoreDamage == r.accepted.MoreDamage, "DAMAGE at", fmt.Sprint(r.MoreDamage, " more positions"))
	}
	return lines
}

// damage returns the run that now holds those positions, or nil if there are too many.
func (r *Report) damage(fault Fault, first, last int64) *Damage {
	if i, ok := r.newest[fault]; ok && first >= r.Damage[i].First && first-1 <= r.Damage[i].Last {
		r.Damage[i].Last = max(r.Damage[i].Last, last)
		return &r.Damage[i]
	}
	if len(r.Damage) == maxDamage {
		r.MoreDamage += last - first + 1
		return nil
	}
	if r.newest == nil {
		r.newest = map[Fault]int{}
	}
	r.newest[fault], r.Damage = len(r.Damage), append(r.Damage, Damage{Fault: fault, First: first, Last: last})
	return &r.Damage[len(r.Damage)-1]
}

// saw is damage at one position, with the hashes of what is there.
func (r *Report) saw(fault Fault, position int64, hashes ...ledger.Hash) {
	if d := r.damage(fault, position, position); d != nil {
		for _, h := range hashes {
			d.Seen = sha256.Sum256(append(d.Seen[:], h[:]...))
		}
	}
}

func (r *Report) problem(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

func (r *Report) finish() {
	slices.SortStableFunc(r.Damage, func(a, b Damage) int { return cmp.Compare(a.First, b.First) })
	r.newest = nil
}

// Print writes the report for a person.
func (r *Report) Print(w io.Writer) error {
	var out strings.Builder
	line := func(format string, args ...any) { out.WriteString(terminal.Safe(fmt.Sprintf(format, args...)) + "\n") }
	for _, f := range r.Open {
		line("open finding %d, %s, about %s: %s", f.ID, f.Kind, f.Label(), f.Detail)
	}
	for _, m := range r.Custody.Departed {
		if m.Away() {
			line("%s, positions %d to %d, was %s on %.10s", m.Month, m.First, m.Last, map[bool]string{true: "dropped by retention", false: "archived"}[m.Files == nil], m.DepartedAt)
		}
	}
	for _, each := range r.Custody.Redactions {
		line("position %d was redacted by %s on %.10s: %s", each.Position, each.By, each.At, each.Reason)
	}
	for _, why := range r.Unchecked {
		line("NOT CHECKED: %s", why)
	}
	for _, text := range append(r.Accepted(), r.Failures()...) {
		line("%s", text)
	}
	sound := check.Plural(r.Sound, "event matches", "events match")
	if r.OK() {
		line("OK: %s the ledger, up to checkpoint %s at size %d.", sound, r.Head.Origin, r.Head.Size)
	} else {
		line("FAILED: see above. %s the ledger.", sound)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
