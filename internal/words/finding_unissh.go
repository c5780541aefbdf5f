package words

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cairn/internal/event"
)

// countSeqs words how many entries have a fault, and which: "2 entries are missing: seq 4 to 5."
func countSeqs(seqs event.Ranges, one, many string) string {
	return fmt.Sprintf("%s: seq %s.", Plural(seqs.Count(), one, many), Ranges(seqs))
}

func entriesMissing(f event.EntriesMissing) string {
	return countSeqs(f.Seqs, "entry is missing", "entries are missing")
}

func entriesWithWrongHash(f event.EntriesWithWrongHash) string {
	return countSeqs(f.Seqs, "entry has a wrong hash", "entries have a wrong hash") +
		" The hash does not follow from the entry's own fields and the hash before it."
}

func entriesAltered(f event.EntriesAltered) string {
	return countSeqs(f.Seqs, "entry was changed outside its hash", "entries were changed outside their hash") +
		" Either entry is not what entry_blob holds, or two copies differ in space_id. Cairn shows what the blob holds."
}

func entriesAbandoned(f event.EntriesAbandoned) string {
	return fmt.Sprintf("The log went back and was written anew, which abandoned %s: seq %s. %s",
		Plural(f.Count, "entry", "entries"), Ranges(f.Seqs), undoneRemovals(f))
}

// maxRemovalsNamed is the most entries that a rollback's detail names. Its evidence has more.
const maxRemovalsNamed = 5

// undoneRemovals says which removals of access a rollback has undone.
func undoneRemovals(f event.EntriesAbandoned) string {
	if len(f.Removals) == 0 {
		return "None of them is of a kind known to remove access."
	}
	var counts, named []string
	for _, name := range slices.Sorted(maps.Keys(f.Removals)) {
		counts = append(counts, fmt.Sprintf("%d %s", f.Removals[name], name))
	}
	for _, entry := range f.Entries[:min(len(f.Entries), maxRemovalsNamed)] {
		if _, isRemoval := f.Removals[entry.Event]; isRemoval {
			named = append(named, entry.Event+accountAtSeq(entry.Account, entry.Seq))
		}
	}
	return fmt.Sprintf("Access that they removed may be back (%s), starting with %s.", strings.Join(counts, ", "), strings.Join(named, "; "))
}

// accountAtSeq words what follows the name of an entry's event: " bob at seq 5". The account
// may be empty.
func accountAtSeq(account string, seq int64) string {
	parts := append(strings.Fields(account), fmt.Sprint("at seq ", seq))
	return " " + strings.Join(parts, " ")
}

// UniSSHStanding says in a phrase how far a UniSSH server's proofs reach.
func UniSSHStanding(c event.UniSSHChain) string {
	if c.Whole() {
		return fmt.Sprintf("proven from seq %d to %d", c.From, c.To)
	}
	var faults []string
	add := func(count int64, what string) {
		if count > 0 {
			faults = append(faults, fmt.Sprintf("%d %s", count, what))
		}
	}
	add(c.Missing, "missing")
	add(c.WrongHash, "with a wrong hash")
	add(c.Altered, "altered")
	add(c.Abandoned, "abandoned by a rollback")
	return fmt.Sprintf("checked from seq %d to %d: %s", c.From, c.To, strings.Join(faults, ", "))
}
