package unissh

import (
	"fmt"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

const summaryKey = "chain"

// Checker follows one instance's hash chain.
type Checker struct {
	// Quote keeps each entry's event and account in the state, and so in a rollback's finding.
	// It is for a check of files, which has no trail to look them up in.
	Quote bool
}

// claims yields the entries that may be news.
func claims(a source.Arrival) func(func(*claim, int64) bool) {
	return func(yield func(*claim, int64) bool) {
		for _, e := range a.Events {
			if c, ok := e.Claim.(*claim); ok && e.Novelty != source.Duplicate && !yield(c, e.StoredAt) {
				return
			}
		}
	}
}

// Needs implements source.Checker.
func (Checker) Needs(a source.Arrival) []string {
	var wanted event.Ranges
	for c := range claims(a) {
		wanted.Add(max(c.seq-2, 0)/pageSeqs, (c.seq+2)/pageSeqs)
	}
	keys := []string{summaryKey, check.ReportedKey, check.StandingKey}
	for page := range wanted.Members {
		keys = append(keys, pageKey(page))
	}
	return keys
}

// Check implements source.Checker.
func (k Checker) Check(s source.State, a source.Arrival) []source.Report {
	c := k.load(s)
	for claim, position := range claims(a) {
		c.add(claim, position)
	}
	c.summarise()
	if len(c.Live) == 0 {
		return nil
	}
	c.save()
	c.undone.save(s)
	check.Save(s, summaryKey, c.summary)
	check.Save(s, check.StandingKey, c.standing())
	return check.Settle(s, a, c.faults()...)
}

func (k Checker) load(s source.State) *chain {
	return &chain{
		summary: check.Load[summary](s, summaryKey),
		pages:   pages{state: s, quote: k.Quote, loaded: map[int64]*[pageSeqs][]*node{}},
		undone:  undone{quote: k.Quote},
	}
}

func (c *chain) faults() []check.Fault {
	fault := func(kind event.FindingKind, where event.Ranges, one, many, rest string) check.Fault {
		return check.Fault{Kind: kind, Where: where, Describe: func() (string, any) {
			return fmt.Sprintf("%s: seq %s.%s", words.Plural(where.Count(), one, many), words.Ranges(where), rest), where.Extent()
		}}
	}
	return []check.Fault{
		fault(event.KindGap, c.Live.Holes(), "entry is missing", "entries are missing", ""),
		fault(event.KindChainBreak, c.Broken, "entry has a wrong hash", "entries have a wrong hash",
			" The hash does not follow from the entry's own fields and the hash before it."),
		fault(event.KindAltered, c.Altered, "entry was changed outside its hash", "entries were changed outside their hash",
			" Either entry is not what entry_blob holds, or two copies differ in space_id. Cairn shows what the blob holds."),
		{Kind: event.KindRollback, Where: c.Abandoned, Times: c.Lost, Describe: c.describeRollback},
	}
}

func (c *chain) describeRollback() (string, any) {
	c.undone.load(c.state)
	evidence := struct {
		event.Extent
		undone
	}{c.Abandoned.Extent(), c.undone}
	evidence.Count = c.Lost
	return fmt.Sprintf("The log went back and was written anew, which abandoned %s: seq %s. %s",
		words.Plural(c.Lost, "entry", "entries"), words.Ranges(c.Abandoned), c.undone.warning()), evidence
}

func (c *chain) standing() check.Standing {
	var s check.Standing
	s.From, s.To = c.Live.Bounds()
	s.Unproven = c.Unlinked.Minus(c.Broken).Count()
	var flaws []string
	for _, flaw := range []struct {
		count int64
		what  string
	}{
		{c.Live.Holes().Count(), "missing"}, {c.Broken.Count(), "with a wrong hash"},
		{c.Altered.Count(), "altered"}, {c.Lost, "abandoned by a rollback"},
	} {
		if flaw.count > 0 {
			flaws = append(flaws, fmt.Sprintf("%d %s", flaw.count, flaw.what))
		}
	}
	if s.Whole = len(flaws) == 0; s.Whole {
		s.Summary = fmt.Sprintf("proven from seq %d to %d", s.From, s.To)
	} else {
		s.Summary = fmt.Sprintf("checked from seq %d to %d: %s", s.From, s.To, strings.Join(flaws, ", "))
	}
	return s
}
