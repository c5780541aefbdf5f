package unissh

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	Entries []undoneEntry `json:"entries"`

	quote bool
}

type undoneEntry struct {
	Seq      int64  `json:"seq"`
	Event    string `json:"event,omitempty"`
	Account  string `json:"account,omitempty"`
	Position int64  `json:"position"`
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

func (u *undone) add(e undoneEntry) {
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

// note takes in that n has just been abandoned or revived.
func (u *undone) note(s source.State, n *node) {
	u.load(s)
	change := int64(1)
	if n.abandoned {
		u.add(undoneEntry{n.seq, n.event, n.account, n.position})
	} else {
		change, u.Entries = -1, slices.DeleteFunc(u.Entries, func(e undoneEntry) bool { return e.Position == n.position })
	}
	if removesAccess[n.event] {
		if u.Removals[n.event] += change; u.Removals[n.event] == 0 {
			delete(u.Removals, n.event)
		}
	}
	if len(u.Entries) > 2*event.MaxListed {
		u.trim()
	}
}

func (u *undone) trim() {
	rank := func(e undoneEntry) int {
		if removesAccess[e.Event] {
			return 0
		}
		return 1
	}
	slices.SortFunc(u.Entries, func(a, b undoneEntry) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Position, b.Position))
	})
	u.Entries = u.Entries[:min(len(u.Entries), event.MaxListed)]
}

// warning says which removals of access were undone.
func (u *undone) warning() string {
	if len(u.Removals) == 0 {
		return "None of them is of a kind known to remove access."
	}
	var counts, named []string
	for _, name := range slices.Sorted(maps.Keys(u.Removals)) {
		counts = append(counts, fmt.Sprintf("%d %s", u.Removals[name], name))
	}
	for _, e := range u.Entries[:min(len(u.Entries), 5)] {
		if removesAccess[e.Event] {
			named = append(named, e.Event+NameEntry(e.Account, e.Seq))
		}
	}
	return fmt.Sprintf("Access that they removed may be back (%s), starting with %s.", strings.Join(counts, ", "), strings.Join(named, "; "))
}
