package verify

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"cairn/internal/check"
	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/terminal"
)

// A Fault is a sort of damage.
type Fault string

// The faults. Each completes the sentence "position 7: …".
const (
	Changed    Fault = "changed: the columns or the bytes are not the ones signed"
	BadBytes   Fault = "the delivery that holds the bytes is changed, damaged or missing"
	Missing    Fault = "missing: signed, but not in the database"
	Inserted   Fault = "inserted: a row that Cairn did not write"
	BadTiles   Fault = "the ledger's stored hashes are not the ones signed, so nothing here is proven"
	BadFinding Fault = "the finding table disagrees with the finding recorded here"
	BehindPin  Fault = "pinned, but the database's checkpoint does not contain them: it was restored or cut"
)

// Damage is a fault over a run of positions.
type Damage struct {
	Fault       Fault
	First, Last int64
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

// A Report is what Run found.
type Report struct {
	// Head is the newest checkpoint, if it is validly signed.
	Head ledger.Checkpoint
	// Sound counts the events that match the ledger.
	Sound int64
	// Damage is in order of position. MoreDamage counts the positions past the
	// maxDamage runs that it holds.
	Damage     []Damage
	MoreDamage int64
	// Problems are failures that have no position.
	Problems []string
	Breaks   []Break
	// Open lists the open findings about senders, which are not faults of this copy.
	Open []event.Finding

	newest map[Fault]int // indexes into Damage
}

const maxDamage = 1000

// OK reports whether the trail is whole, apart from acknowledged breaks.
func (r *Report) OK() bool { return len(r.Failures()) == 0 }

// Failures has a line for each thing that keeps the trail from being whole.
func (r *Report) Failures() []string {
	lines := []string{}
	for _, b := range r.Breaks {
		if !b.Acknowledged {
			lines = append(lines, fmt.Sprintf("LEDGER BREAK: %s Acknowledge the ledger_break finding once you know the cause.", b))
		}
	}
	for _, p := range r.Problems {
		lines = append(lines, "PROBLEM: "+p)
	}
	for _, d := range r.Damage {
		lines = append(lines, fmt.Sprintf("DAMAGE at %s", d))
	}
	if r.MoreDamage > 0 {
		lines = append(lines, fmt.Sprintf("DAMAGE at %d more positions", r.MoreDamage))
	}
	return lines
}

func (r *Report) damage(fault Fault, first, last int64) {
	if i, ok := r.newest[fault]; ok && first >= r.Damage[i].First && first-1 <= r.Damage[i].Last {
		r.Damage[i].Last = max(r.Damage[i].Last, last)
		return
	}
	if len(r.Damage) == maxDamage {
		r.MoreDamage += last - first + 1
		return
	}
	if r.newest == nil {
		r.newest = map[Fault]int{}
	}
	r.newest[fault], r.Damage = len(r.Damage), append(r.Damage, Damage{fault, first, last})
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
	for _, b := range r.Breaks {
		if b.Acknowledged {
			line("ledger break, acknowledged: %s", b)
		}
	}
	for _, failure := range r.Failures() {
		line("%s", failure)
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
