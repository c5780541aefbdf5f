package codeherder

import (
	"cairn/internal/source"
	"cairn/internal/source/check"
)

// Checker checks a subscription's deliveries against its digests. Its state
// follows from the set of things that have arrived, not from their order or
// how often they came, and its findings follow from that state.
type Checker struct {
	// NameAll makes a finding name every delivery at fault, however many.
	NameAll bool
	// WholeChain requires the chain to start at digest 1, as CodeHerder's own check of
	// a stored copy does. A live receiver may have joined later, so it leaves this off.
	WholeChain bool
}

// Needs implements source.Checker.
func (Checker) Needs(a source.Arrival) []string {
	keys := []string{headKey, check.ReportedKey, check.StandingKey}
	for _, e := range a.Events {
		c, ok := e.Claim.(*claim)
		if !ok {
			continue
		}
		keys = append(keys, deliveryKey(c.id))
		if d := c.digest; d != nil && d.flaw == "" {
			keys = append(keys, digestKey(d.seq-1), digestKey(d.seq), digestKey(d.seq+1))
			for _, r := range d.records {
				keys = append(keys, deliveryKey(r.id))
			}
		}
	}
	return keys
}

// Check implements source.Checker.
func (k Checker) Check(s source.State, a source.Arrival) []source.Report {
	sub := &subscription{check.Load[head](s, headKey), s, k.NameAll, k.WholeChain}
	digests := false
	for _, e := range a.Events {
		c, ok := e.Claim.(*claim)
		if !ok {
			continue
		}
		when := date(c.id, a)
		if !c.final {
			sub.addBody(c.id, when, c.body)
		}
		if c.digest != nil {
			sub.addDigest(c, when)
			digests = true
		}
	}
	if digests {
		sub.findRuns()
	}
	check.Save(s, headKey, sub.head)
	faults := sub.faults()
	check.Save(s, check.StandingKey, sub.standing(faults))
	return check.ReportChanges(s, a, faults...)
}

// A subscription is one sender's state during a check.
type subscription struct {
	head
	state      source.State
	nameAll    bool
	wholeChain bool
}
