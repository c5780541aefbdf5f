package codeherder

import (
	"slices"

	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

// faults returns what is wrong with the subscription.
func (sub *subscription) faults() []check.Fault {
	gaps, missing, unlisted := sub.gaps(), sub.missing(), sub.unlisted()
	// Rejected holds slots and the others hold seqs. Every slot is above every seq, so one set
	// can hold both.
	breaks := union(sub.Forked, sub.Unlinked, sub.afterFinal(), sub.Rejected)
	return []check.Fault{
		{Kind: event.KindGap, Where: gaps, Fact: func() event.Fact {
			return event.DigestsMissing{Seqs: gaps}
		}},
		{Kind: event.KindChainBreak, Where: breaks, Times: sub.Forked.Count(), Fact: sub.breakFact},
		{Kind: event.KindMissing, Where: missing, Fact: func() event.Fact {
			return event.DeliveriesMissing{DeliveryList: sub.list(missing, placeKey)}
		}},
		{Kind: event.KindAltered, Where: sub.Altered, Times: sub.Rivals + sub.Resaved.Count(), Fact: func() event.Fact {
			return event.DeliveriesAltered{DeliveryList: sub.list(sub.Altered, slotKey), Resaved: sub.Resaved.Count()}
		}},
		{Kind: event.KindUnlisted, Where: unlisted, Fact: func() event.Fact {
			return event.DeliveriesUnlisted{DeliveryList: sub.list(unlisted, slotKey)}
		}},
	}
}

func (sub *subscription) breakFact() event.Fact {
	fact := event.DigestChainBreak{
		Unlinked: sub.Unlinked, Forked: sub.Forked, AfterFinal: sub.afterFinal(), Rejected: sub.list(sub.Rejected, slotKey),
	}
	for _, id := range sub.ids(sub.Rejected, slotKey) {
		rejected := check.Load[delivery](sub.state, deliveryKey(id))
		fact.Flaws = append(fact.Flaws, event.DigestFlaw{ID: check.Brief(id), Flaw: rejected.Flaw})
	}
	return fact
}

// ids looks up the ids of the first slots or places in a set, or of all if the checker is to
// name all. key says where the state holds the id for one number.
func (sub *subscription) ids(set event.Ranges, key func(int64) string) (ids []string) {
	for n := range set.Members {
		if len(ids) == event.MaxListed && !sub.nameAll {
			break
		}
		ids = append(ids, string(sub.state.Get(key(n))))
	}
	return ids
}

// list returns a set of slots or places as a finding gives it, with the ids shortened and sorted.
func (sub *subscription) list(set event.Ranges, key func(int64) string) event.DeliveryList {
	list := event.DeliveryList{Count: set.Count(), IDs: []string{}, NameAll: sub.nameAll}
	for _, id := range sub.ids(set, key) {
		list.IDs = append(list.IDs, check.Brief(id))
	}
	slices.Sort(list.IDs)
	return list
}

func (sub *subscription) standing(faults []check.Fault) check.Standing {
	from, to := sub.held().Bounds()
	pending := sub.pending()
	chain := event.DigestChain{
		From:       from,
		To:         to,
		Whole:      !slices.ContainsFunc(faults, func(f check.Fault) bool { return len(f.Where) > 0 }),
		JoinedLate: from > 1 && !sub.wholeChain,
		Closed:     sub.closed(),
		NeverSent:  sub.neverSent(),
		Unproven:   sub.Waiting.Minus(pending).Minus(sub.unlisted()).Count(),
		Pending:    pending.Count(),
	}
	standing := check.Standing{
		Summary: words.CodeHerderStanding(chain), From: from, To: to,
		Whole: chain.Whole, Closed: chain.Closed, Pending: chain.Pending, Unproven: chain.Unproven,
	}
	if chain.Pending > 0 {
		oldestSlot, _ := pending.Bounds()
		standing.PendingSince = startOf(oldestSlot).Add(-furthestAhead)
	}
	return standing
}
