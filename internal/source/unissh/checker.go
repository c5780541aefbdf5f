package unissh

import (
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

// claims yields each entry that is not a duplicate, with its position.
func claims(a source.Arrival) func(func(*claim, int64) bool) {
	return func(yield func(*claim, int64) bool) {
		for _, e := range a.Events {
			c, ok := e.Claim.(*claim)
			if !ok || e.Novelty == source.Duplicate {
				continue
			}
			if !yield(c, e.StoredAt) {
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
	return check.ReportChanges(s, a, c.faults()...)
}

func (k Checker) load(s source.State) *chain {
	return &chain{
		summary: check.Load[summary](s, summaryKey),
		pages:   pages{state: s, quote: k.Quote, loaded: map[int64]*[pageSeqs][]*node{}},
		undone:  undone{quote: k.Quote},
	}
}

func (c *chain) faults() []check.Fault {
	missing := c.Live.Holes()
	return []check.Fault{
		{Kind: event.KindGap, Where: missing, Fact: func() event.Fact { return event.EntriesMissing{Seqs: missing} }},
		{Kind: event.KindChainBreak, Where: c.Broken, Fact: func() event.Fact { return event.EntriesWithWrongHash{Seqs: c.Broken} }},
		{Kind: event.KindAltered, Where: c.Altered, Fact: func() event.Fact { return event.EntriesAltered{Seqs: c.Altered} }},
		{Kind: event.KindRollback, Where: c.Abandoned, Times: c.Lost, Fact: c.rollbackFact},
	}
}

func (c *chain) rollbackFact() event.Fact {
	c.undone.load(c.state)
	return event.EntriesAbandoned{Seqs: c.Abandoned, Count: c.Lost, Removals: c.undone.Removals, Entries: c.undone.Entries}
}

func (c *chain) standing() check.Standing {
	from, to := c.Live.Bounds()
	counts := event.UniSSHChain{
		From: from, To: to,
		Missing: c.Live.Holes().Count(), WrongHash: c.Broken.Count(), Altered: c.Altered.Count(), Abandoned: c.Lost,
	}
	return check.Standing{
		Summary: words.UniSSHStanding(counts), From: from, To: to, Whole: counts.Whole(),
		Unproven: c.Unlinked.Minus(c.Broken).Count(),
	}
}
