package event

// This file holds the facts about a UniSSH server, whose entries are numbered by seq and
// chained by hash.

// EntriesMissing says that these seqs have not arrived, although later ones have.
type EntriesMissing struct{ Seqs Ranges }

// Evidence implements Fact.
func (e EntriesMissing) Evidence() any { return e.Seqs.Extent() }

// EntriesWithWrongHash says that the hash chain fails at these seqs.
type EntriesWithWrongHash struct{ Seqs Ranges }

// Evidence implements Fact.
func (e EntriesWithWrongHash) Evidence() any { return e.Seqs.Extent() }

// EntriesAltered says that these seqs were changed in a field that the hash does not cover.
type EntriesAltered struct{ Seqs Ranges }

// Evidence implements Fact.
func (e EntriesAltered) Evidence() any { return e.Seqs.Extent() }

// EntriesAbandoned says that the log went back to an earlier state and was written anew.
type EntriesAbandoned struct {
	Seqs Ranges
	// Count is the number of entries. After several rollbacks, one seq may have more than one.
	Count int64
	// Removals counts the abandoned entries that took access away, by the name of their event.
	Removals map[string]int64
	// Entries lists some of the abandoned entries, with the removals first.
	Entries []AbandonedEntry
}

// An AbandonedEntry is one that a rollback undid.
type AbandonedEntry struct {
	Seq      int64  `json:"seq"`
	Event    string `json:"event,omitempty"`
	Account  string `json:"account,omitempty"`
	Position int64  `json:"position"`
}

// Evidence implements Fact.
func (e EntriesAbandoned) Evidence() any {
	extent := e.Seqs.Extent()
	extent.Count = e.Count
	return struct {
		Extent
		Removals map[string]int64 `json:"removals"`
		Entries  []AbandonedEntry `json:"entries"`
	}{extent, e.Removals, e.Entries}
}

// A UniSSHChain is how one server's chain stands.
type UniSSHChain struct {
	// From and To are the first and the last seq.
	From, To int64
	// The rest count the entries that have each fault.
	Missing, WrongHash, Altered, Abandoned int64
}

// Whole reports whether every check of the chain has passed.
func (c UniSSHChain) Whole() bool {
	return c.Missing <= 0 && c.WrongHash <= 0 && c.Altered <= 0 && c.Abandoned <= 0
}
