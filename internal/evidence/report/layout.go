package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/sys/terminal"
)

// A section is part of a report for people, before it is dressed as text or as a page.
// Everything in it has its invisible characters spelt out.
type section struct {
	Title string
	Lines []string
	// Table starts with its header. Numbers names the columns that are counts.
	Table   [][]string
	Numbers map[int]bool
	Block   string
}

func (s *section) say(format string, args ...any) {
	s.Lines = append(s.Lines, terminal.Safe(fmt.Sprintf(format, args...)))
}

func (s *section) list(lines []string) {
	for _, line := range lines {
		s.say("%s", line)
	}
}

func (s *section) row(cells ...string) {
	for i := range cells {
		cells[i] = terminal.Safe(cells[i])
	}
	s.Table = append(s.Table, cells)
}

// orNone returns the section, with words in place of a table that has no row.
func (s *section) orNone(words string) section {
	if len(s.Table) == 1 {
		s.Table = nil
		s.say("%s", words)
	}
	return *s
}

func spaced[T ~string](name T) string { return strings.ReplaceAll(string(name), "_", " ") }

func (r *Report) layout(hash string) []section {
	top := section{Title: "Completeness report"}
	top.say("%s", r.Summary)
	top.say("Arrivals from %s up to %s, in the trail %s.", check.Moment(r.From), check.Moment(r.To), r.Trail)
	top.say("Made at %s for %s.", check.Moment(r.MadeAt), r.MadeBy)
	concerns, bounds := section{Title: "Concerns"}, section{Title: "What this does and does not say"}
	if concerns.list(r.Concerns); len(r.Concerns) == 0 {
		concerns.say("None.")
	}
	bounds.list(r.Limits)
	signed := section{Title: "Checkpoint and signature"}
	for line := range strings.Lines(r.Checkpoint) {
		signed.Block += terminal.Safe(strings.TrimSuffix(line, "\n")) + "\n"
	}
	signed.say("Only the JSON is signed. Check it with: cairn verify report FILE --key VKEY")
	signed.say("Its SHA-256, in canonical form, is %s.", hash)
	return []section{top, concerns, r.senders(), r.findings(), r.outages(), r.selfCheck(), r.retention(), bounds, signed}
}

func (r *Report) senders() section {
	s := section{Title: "Senders", Numbers: map[int]bool{2: true, 3: true, 4: true, 5: true, 6: true, 7: true}}
	s.row("Sender", "Verdict", "Events", "Proven", "Pending", "Received", "Imported", "Unauthenticated", "Notes")
	for _, x := range r.Senders {
		cells := []string{x.Label(), spaced(x.Verdict), humanize.Comma(x.Events)}
		for _, n := range x.parts() {
			cells = append(cells, humanize.Comma(n))
		}
		var notes []string
		for _, kind := range x.Faults {
			notes = append(notes, "Finding: "+spaced(kind)+".")
		}
		if x.Chain != "" {
			notes = append(notes, "Its chain, over all time: "+x.Chain+".")
		}
		s.row(append(cells, strings.Join(append(notes, x.Notes...), " "))...)
	}
	return s.orNone("None was known in this period.")
}

func (r *Report) findings() section {
	s := section{Title: "Findings"}
	s.row("Id", "Kind", "Sender", "State", "Opened", "Acknowledged by", "Detail")
	for _, f := range r.Findings {
		detail := f.Detail
		if f.Note != "" {
			detail += " Note: " + f.Note
		}
		s.row(strconv.FormatInt(f.ID, 10), spaced(f.Kind), f.Label(), string(f.State), check.Moment(f.OpenedAt), f.AcknowledgedBy, detail)
	}
	return s.orNone("None bears on this period.")
}

func (r *Report) outages() section {
	s := section{Title: "Cairn's own outages"}
	for _, o := range r.Outages {
		if o.ExplainedAt == 0 {
			s.say("%s No cause is recorded.", o.Detail)
		} else {
			s.say("%s Explained by %s. Cause: %s; remedy: %s", o.Detail, o.ExplainedBy, o.Cause, cmp.Or(o.Remedy, "none given"))
		}
	}
	if len(r.Outages) == 0 {
		s.say("None is recorded in this period.")
	}
	return s
}

func (r *Report) selfCheck() section {
	s, c := section{Title: "Cairn's check of its own copy"}, r.SelfCheck
	if c.FullPassAt == nil || c.CheckedAt == nil {
		s.say("Its first pass over the whole trail has not ended.")
	} else {
		s.say("%s the signed ledger, as checked at %s. The last pass over all of it ended at %s.",
			counted(c.Events, "event matches", "events match"), check.Moment(*c.CheckedAt), check.Moment(*c.FullPassAt))
	}
	s.list(c.Problems)
	s.list(c.Acknowledged)
	s.list(c.Unchecked)
	return s
}

func (r *Report) retention() section {
	s, k := section{Title: "Retention"}, r.Retention
	if k.DropAfter == 0 {
		s.say("Retention is off, so no month is due to be dropped.")
	} else {
		s.say("A month is dropped %s after its end.", counted(k.DropAfter, "month", "months"))
	}
	if k.ArchiveAfter > 0 {
		s.say("A month is archived %s after its end.", counted(k.ArchiveAfter, "month", "months"))
	}
	s.say("The database holds %s of this period.", counted(r.InDatabase, "event", "events"))
	for _, d := range k.Departed {
		s.say("%s was %s on %s, with %s, Cairn's own among them.", d.Month, d.Fate, date(d.At), counted(d.Events, "event", "events"))
	}
	for _, h := range k.Holds {
		s.say("A legal hold keeps %s. %s placed it on %s: %s", months(h.From, h.To), h.By, date(h.PlacedAt), h.Reason)
	}
	for _, x := range k.Redactions {
		s.say("The event at position %d was redacted by %s on %s: %s", x.Position, x.By, date(x.At), x.Reason)
	}
	return s
}

func months(from, to event.Month) string {
	if to == 0 {
		return from.String() + " and all later months"
	}
	return from.String() + " to " + to.String()
}
