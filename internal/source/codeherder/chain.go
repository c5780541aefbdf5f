package codeherder

import (
	"cmp"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source/check"
)

// addDigest puts a digest into the chain, or rejects it.
func (sub *subscription) addDigest(c *claim, when dating) {
	d := c.digest
	ours := sub.Subscription == "" || d.subscription == sub.Subscription
	if d.flaw != "" || !ours {
		if d.flaw != "" && d.seq != 0 {
			sub.Spoilt.Set(d.seq, true)
		}
		flaw := cmp.Or(d.flaw, fmt.Sprintf("is a digest of another subscription, %q", check.Brief(d.subscription)))
		sub.change(c.id, func(held *delivery) {
			sub.giveSlot(held, when)
			held.Flaw = max(held.Flaw, flaw) // any rule that ignores their order
		})
		return
	}
	sub.Subscription = d.subscription
	if c.final {
		// Anyone who can sign could set a webhook's "final", which is not hashed.
		sub.Final = min(cmp.Or(sub.Final, d.seq), d.seq)
	}
	switch held := sub.link(d.seq); {
	case held.Hash == "":
		sub.accept(d, when)
	case held.Hash != d.hash && sub.Sound.Has(d.seq):
		sub.withdraw(d.seq)
	}
}

func (sub *subscription) link(seq int64) link { return check.Load[link](sub.state, digestKey(seq)) }

func (sub *subscription) accept(d *digest, when dating) {
	l := link{d.hash, d.previous, reach{Seq: d.seq, Records: int64(len(d.records))}}
	l.From, l.Until = when.window()
	check.Save(sub.state, digestKey(d.seq), l)
	sub.Sound.Set(d.seq, true)
	sub.Unlinked.Set(d.seq, sub.Sound.Has(d.seq-1) && sub.link(d.seq-1).Hash != d.previous)
	sub.Unlinked.Set(d.seq+1, sub.Sound.Has(d.seq+1) && sub.link(d.seq+1).Previous != d.hash)

	ids := make([]string, len(d.records))
	for i, r := range d.records {
		ids[i] = r.id
		sub.change(r.id, func(held *delivery) {
			if !slices.ContainsFunc(held.Listings, listedBy(d.seq)) {
				held.Listings = append(held.Listings, listing{d.seq<<placeBits | int64(i), r.sum, r.isDigest})
			}
		})
	}
	check.Save(sub.state, listKey(d.seq), ids)
}

// withdraw undoes accept once a seq has two digests. Nothing says which is the true
// one, and the first to arrive must not win for that alone.
func (sub *subscription) withdraw(seq int64) {
	sub.Sound.Set(seq, false)
	sub.Forked.Set(seq, true)
	sub.Unlinked.Set(seq, false)
	sub.Unlinked.Set(seq+1, false)
	for _, id := range check.Load[[]string](sub.state, listKey(seq)) {
		sub.change(id, func(held *delivery) { held.Listings = slices.DeleteFunc(held.Listings, listedBy(seq)) })
	}
	sub.state.Set(listKey(seq), nil)
}

func listedBy(seq int64) func(listing) bool {
	return func(l listing) bool { return l.Place>>placeBits == seq }
}

// findRuns works out the head's Runs again. It reads only the ends that are new.
func (sub *subscription) findRuns() {
	known := map[int64]reach{}
	for _, r := range sub.Runs {
		known[r.First.Seq], known[r.Last.Seq] = r.First, r.Last
	}
	end := func(seq int64) reach {
		if r, ok := known[seq]; ok {
			return r
		}
		return sub.link(seq).reach
	}
	sub.Runs = nil
	for _, sound := range sub.Sound {
		first := sound[0]
		for seq := range intersection(event.Ranges{sound}, sub.Unlinked).Members {
			sub.Runs, first = append(sub.Runs, run{end(first), end(seq - 1)}), seq
		}
		sub.Runs = append(sub.Runs, run{end(first), end(sound[1])})
	}
}

// intersection returns the members of a that are also in b.
func intersection(a, b event.Ranges) event.Ranges { return a.Minus(a.Minus(b)) }

// union returns the members of any of sets.
func union(sets ...event.Ranges) (all event.Ranges) {
	for _, set := range sets {
		for _, r := range set {
			all.Add(r[0], r[1])
		}
	}
	return all
}
