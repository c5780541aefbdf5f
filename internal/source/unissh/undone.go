package unissh

import (
	"cmp"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
)

// removesAccess holds the events whose undoing lets someone back in.
var removesAccess = map[string]bool{
	"account_disable": true, "owner_revoke": true, "device_remove": true, "space_member_remove": true,
	"space_member_role": true, "invite_revoke": true, "access_grant": true, // which rotates a vault's key
}

const undoneKey = "undone"

// undone is the evidence of a rollback, kept as it grows so that describing it
// never walks the abandoned branch. An honest check does not load it.
type undone struct {
	// Removals counts the abandoned entries that took access away, by event.
	Removals map[string]int64 `json:"removals"`
	// Entries lists abandoned entries, those removals first.
	Entries []event.AbandonedEntry `json:"entries"`

	quote bool
}

func (u *undone) load(s source.State) {
	if u.Removals != nil {
		return
	}
	stored := check.Load[undone](s, undoneKey)
	u.Removals = map[string]int64{}
	maps.Copy(u.Removals, stored.Removals)
	for _, e := range stored.Entries {
		u.add(e)
	}
}

func (u *undone) add(e event.AbandonedEntry) {
	if !u.quote {
		e.Event, e.Account = unquoted(e.Event), ""
	}
	u.Entries = append(u.Entries, e)
}

func (u *undone) save(s source.State) {
	if u.Removals != nil {
		u.trim()
		check.Save(s, undoneKey, u)
	}
}

// note records that n has just been abandoned or revived.
func (u *undone) note(s source.State, n *node) {
	u.load(s)
	change := int64(1)
	if n.abandoned {
		u.add(event.AbandonedEntry{Seq: n.seq, Event: n.event, Account: n.account, Position: n.position})
	} else {
		change = -1
		u.Entries = slices.DeleteFunc(u.Entries, func(e event.AbandonedEntry) bool { return e.Position == n.position })
	}
	if removesAccess[n.event] {
		u.Removals[n.event] += change
		if u.Removals[n.event] == 0 {
			delete(u.Removals, n.event)
		}
	}
	if len(u.Entries) > 2*event.MaxListed {
		u.trim()
	}
}

// trim bounds the list of entries. It keeps removals of access before others, and then low seqs.
func (u *undone) trim() {
	rank := func(e event.AbandonedEntry) int {
		if removesAccess[e.Event] {
			return 0
		}
		return 1
	}
	slices.SortFunc(u.Entries, func(a, b event.AbandonedEntry) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Position, b.Position))
	})
	u.Entries = u.Entries[:min(len(u.Entries), event.MaxListed)]
}
