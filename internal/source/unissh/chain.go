package unissh

import (
	"fmt"
	"slices"

	"cairn/internal/event"
)

// maxVersions bounds the work for one seq. More than that is a break in itself.
const maxVersions = 16

// A summary is the part of a sender's state that every check reads.
type summary struct {
	// Live holds each seq that has a node which is not abandoned.
	Live event.Ranges `json:"live,omitempty"`
	// Unlinked holds each seq with a live node that follows from none we have.
	Unlinked  event.Ranges `json:"unlinked,omitempty"`
	Broken    event.Ranges `json:"broken,omitempty"`
	Altered   event.Ranges `json:"altered,omitempty"`
	Abandoned event.Ranges `json:"abandoned,omitempty"`
	// Lost counts the abandoned nodes.
	Lost int64 `json:"lost,omitempty"`
	// Newest is the latest recorded_at of any node.
	Newest int64 `json:"newest,omitempty"`
	// Restore is the earliest known entry since the latest rollback.
	Restore moment `json:"restore,omitzero"`
	// Revivals counts the times that an abandoned branch turned out to go on.
	Revivals int `json:"revivals,omitempty"`
}

// A chain is every version of every entry that one instance has sent, linked by
// their hashes. What it reports follows from those and not from their order.
type chain struct {
	summary
	pages
	undone undone
	// touched holds the seqs whose place in the summary must be worked out again.
	touched event.Ranges
}

// recordKey keeps the record of an unlinked node, to check it when its parent comes.
func recordKey(n *node) string { return fmt.Sprintf("record/%x/%x", n.recordSum, n.hash) }

// add is idempotent.
func (c *chain) add(claim *claim, position int64) {
	n := new(claim.node)
	n.position = position
	if claim.misleading {
		c.Altered.Set(n.seq, true)
	}
	versions := c.at(n.seq)
	for _, known := range versions {
		if known.hash == n.hash && known.recordSum == n.recordSum && known.malformed == n.malformed {
			if known.spaceSum != n.spaceSum {
				c.Altered.Set(n.seq, true)
			}
			return
		}
	}
	if len(versions) >= maxVersions {
		return
	}
	c.pages.add(n)
	c.touch(n)
	c.link(n, claim.record)
	if !n.linked && !n.malformed && n.seq > 1 {
		c.state.Set(recordKey(n), claim.record)
	}
	for _, next := range c.at(n.seq + 1) {
		if !next.linked && !next.malformed && !next.erased {
			c.link(next, c.state.Get(recordKey(next)))
			if next.linked {
				c.state.Set(recordKey(next), nil)
			}
		}
	}
	c.place(n)
}

// link looks for the node that n follows from.
func (c *chain) link(n *node, record []byte) {
	if n.malformed {
		return
	}
	if n.seq == 1 {
		n.linked = chained(hash{}, record) == n.hash
		return
	}
	for i, before := range c.at(n.seq - 1) {
		if chained(before.hash, record) == n.hash {
			n.linked, n.parent = true, byte(i)
			return
		}
	}
}

func (c *chain) touch(n *node) { c.touched.Add(max(n.seq-1, 1), n.seq+1) }

// parentOf returns nil if n is unlinked or the first.
func (c *chain) parentOf(n *node) *node {
	if before := c.at(n.seq - 1); n.linked && int(n.parent) < len(before) {
		return before[n.parent]
	}
	return nil
}

// childrenOf goes by hash, which an edited copy shares with the real entry.
func (c *chain) childrenOf(n *node) (children []*node) {
	for _, next := range c.at(n.seq + 1) {
		if parent := c.parentOf(next); parent != nil && parent.hash == n.hash {
			children = append(children, next)
		}
	}
	return children
}

// credible tells a real branch from a lone entry with a wrong hash.
func (c *chain) credible(n *node) bool { return n.linked || len(c.childrenOf(n)) > 0 }

// broken reports whether n should follow from an entry that we have, and does not.
func (c *chain) broken(n *node) bool {
	if n.linked || n.erased {
		return false
	}
	// Across a rollback, an entry is not expected to follow from the other branch.
	couldPrecede := func(before *node) bool {
		return before.abandoned == n.abandoned || n.abandoned && before.recordedAt <= n.recordedAt
	}
	contradicts := func(rival *node) bool { return rival != n && rival.abandoned == n.abandoned }
	return n.malformed || n.seq == 1 ||
		slices.ContainsFunc(c.at(n.seq-1), couldPrecede) || slices.ContainsFunc(c.at(n.seq), contradicts)
}

func live(n *node) bool      { return !n.abandoned }
func abandoned(n *node) bool { return n.abandoned }

// summarise brings the summary up to date at the touched seqs.
func (c *chain) summarise() {
	for seq := range c.touched.Members {
		versions := c.at(seq)
		c.Live.Set(seq, slices.ContainsFunc(versions, live))
		c.Abandoned.Set(seq, slices.ContainsFunc(versions, abandoned))
		c.Unlinked.Set(seq, slices.ContainsFunc(versions, func(n *node) bool { return live(n) && !n.linked }))
		c.Broken.Set(seq, len(versions) >= maxVersions || slices.ContainsFunc(versions, c.broken))
	}
	c.touched = nil
}
