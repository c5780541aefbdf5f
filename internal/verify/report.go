package verify

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/custody"
	"cairn/internal/sys/terminal"
	"cairn/internal/words"
)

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
	Harm
	Breaks []Break
	// Mismatches are the rows of the side tables that are not as Cairn left them. They are
	// never accepted, because acknowledging them removes them.
	Mismatches []event.Mismatch
	// Tampered is the open finding about the tables, if there is one. It outlasts a row that
	// Cairn has since written again.
	Tampered *event.Finding
	// Unindexed means that the side tables are still those of format 1, and were not checked.
	Unindexed bool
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
			lines = append(lines, "ledger break, acknowledged: "+words.Break(b.Summary()))
		} else if !b.Acknowledged {
			add(false, "LEDGER BREAK:", words.Break(b.Summary())+" Acknowledge the ledger_break finding once you know the cause.")
		}
	}
	for _, p := range r.Problems {
		add(slices.Contains(r.accepted.Problems, p), "PROBLEM:", p)
	}
	for _, d := range r.Damage {
		add(slices.Contains(r.accepted.Damage, d), "DAMAGE at", d.String())
	}
	if r.More.Positions > 0 {
		add(r.More == r.accepted.More, "DAMAGE at", fmt.Sprint(r.More.Positions, " more positions"))
	}
	for _, m := range r.Mismatches[:min(len(r.Mismatches), maxDamage)] {
		add(false, "DAMAGE:", words.Mismatch(m))
	}
	if more := len(r.Mismatches) - maxDamage; more > 0 {
		add(false, "DAMAGE:", words.Plural(more, "more row is", "more rows are")+" not as Cairn left them")
	}
	if r.Tampered != nil {
		add(false, "DAMAGE:", fmt.Sprintf("finding %d is not acknowledged. %s", r.Tampered.ID, r.Tampered.Detail))
	}
	return lines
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
	for _, m := range r.Custody.Removed {
		if m.Absent() {
			line("%s, positions %d to %d, was %s on %.10s", m.Month, m.First, m.Last, map[bool]string{true: "dropped by retention", false: "archived"}[m.Files == nil], m.RemovedAt)
		}
	}
	redacted := map[int64]bool{}
	for _, each := range r.Custody.Redactions {
		redacted[each.Position] = true
	}
	if len(redacted) > 0 {
		line("%s; `cairn retention` lists them", words.Plural(len(redacted), "event was redacted", "events were redacted"))
	}
	if r.Unindexed {
		line("NOT CHECKED: the tables of senders, cursors and other state, which are indexed at the first start after an upgrade")
	}
	for _, why := range r.Unchecked {
		line("NOT CHECKED: %s", why)
	}
	for _, text := range append(r.Accepted(), r.Failures()...) {
		line("%s", text)
	}
	sound := words.Plural(r.Sound, "event matches", "events match")
	if r.OK() {
		line("OK: %s the ledger, up to checkpoint %s at size %d.", sound, r.Head.Origin, r.Head.Size)
	} else {
		line("FAILED: see above. %s the ledger.", sound)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
