package unissh

import (
	"cmp"
	"slices"

	"cairn/internal/event"
)

// maxRevivals stops two live copies of one server, each in turn the newest, from
// making every delivery cost a walk along both branches.
const maxRevivals = 16

// A moment is an entry's seq and its recorded_at.
type moment struct {
	Seq int64 `json:"seq"`
	At  int64 `json:"at"`
}

// predates reports whether n cannot come after m on one branch, although its seq does.
func (m moment) predates(n *node) bool { return m.Seq > 0 && n.seq >= m.Seq && n.recordedAt < m.At }

// place decides whether a new node, and those that it joins, are on the live branch.
func (c *chain) place(n *node) {
	parent, children := c.parentOf(n), c.childrenOf(n)
	newest := n.recordedAt > c.Newest
	c.Newest = max(c.Newest, n.recordedAt)
	switch {
	case parent != nil && parent.abandoned && newest && c.Revivals < maxRevivals:
		// The clock went back with the database, so the wrong branch looked older.
		c.Revivals++
		c.revive(n)
	case parent != nil && parent.abandoned,
		!n.linked && c.Restore.predates(n) && !slices.ContainsFunc(children, live):
		c.abandon(n)
	}
	for seq := max(n.seq-1, 1); seq <= n.seq+1; seq++ {
		c.settleFork(seq)
	}
}

// settleFork leaves one credible hash live at seq.
func (c *chain) settleFork(seq int64) {
	if len(c.at(seq)) < 2 {
		return
	}
	rivals := slices.DeleteFunc(slices.Clone(c.at(seq)), func(n *node) bool { return n.abandoned || !c.credible(n) })
	if len(rivals) < 2 {
		return
	}
	// Entries made after a restore are the newer. If they cannot be told apart, so
	// is the later to arrive, unless it leads only to abandoned ones.
	promise := func(n *node) int {
		if children := c.childrenOf(n); len(children) > 0 && !slices.ContainsFunc(children, live) {
			return 0
		}
		return 1
	}
	c.prefer(slices.MaxFunc(rivals, func(a, b *node) int {
		return cmp.Or(cmp.Compare(a.recordedAt, b.recordedAt), promise(a)-promise(b), cmp.Compare(a.position, b.position))
	}))
}

// prefer abandons the credible rivals of winner, and what lies beyond a hole in
// their branches.
func (c *chain) prefer(winner *node) {
	lost := c.Lost
	for _, n := range c.at(winner.seq) {
		if n.hash != winner.hash && c.credible(n) {
			c.abandon(n)
		}
	}
	if c.Lost == lost {
		return
	}
	restore := moment{winner.seq, winner.recordedAt}
	if c.Restore.Seq == 0 || winner.seq < c.Restore.Seq || winner.recordedAt >= c.Newest {
		c.Restore = restore
	}
	c.summarise()
	for seq := range c.Unlinked.Minus(event.Between(0, winner.seq-1)).Members {
		for _, n := range c.at(seq) {
			if !n.linked && n.hash != winner.hash && restore.predates(n) {
				c.abandon(n)
			}
		}
	}
}

// abandon marks n and all that follows from it.
func (c *chain) abandon(n *node) {
	for queue := []*node{n}; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; live(n) {
			c.mark(n, true)
			queue = append(queue, c.childrenOf(n)...)
		}
	}
}

// revive makes the branch that ends in n the live one.
func (c *chain) revive(n *node) {
	branch := []*node{n}
	for before := c.parentOf(n); before != nil && before.abandoned; before = c.parentOf(before) {
		c.mark(before, false)
		branch = append(branch, before)
	}
	for _, n := range slices.Backward(branch) {
		c.prefer(n)
	}
}

func (c *chain) mark(n *node, abandoned bool) {
	n.abandoned = abandoned
	c.touch(n)
	if abandoned {
		c.Lost++
	} else {
		c.Lost--
	}
	c.undone.note(c.state, n)
}
