package store

import (
	"maps"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/rowindex"
)

// TablesSubject is what the damage finding that lists mismatches is about.
var TablesSubject = event.SenderKey{Source: event.Own, Sender: "tables"}

// mismatches is a set of rows that are not as Cairn left them. The zero value is empty.
type mismatches struct {
	all map[event.Mismatch]bool
	// senders are those whose state is among them.
	senders map[event.SenderKey]bool
}

func (s *mismatches) note(m event.Mismatch) {
	if s.all == nil {
		s.all, s.senders = map[event.Mismatch]bool{}, map[event.SenderKey]bool{}
	}
	s.all[m] = true
}

// add notes the row that has that key in the index.
func (s *mismatches) add(key string, how event.RowVerdict) {
	parts := strings.Split(strings.TrimSuffix(key, keySeparator), keySeparator)
	table, path := parts[0], parts[1:]
	if how == event.RowUnvouched {
		s.note(event.LostIndex)
	} else {
		s.note(event.Mismatch{Table: table, Row: event.Bound(strings.Join(path, "/")), How: how})
	}
	if table == stateTable.name {
		s.senders[event.SenderKey{Source: event.Bound(path[0]), Sender: event.Bound(path[1])}] = true
	}
}

func (s *mismatches) sorted() []event.Mismatch {
	return slices.SortedFunc(maps.Keys(s.all), func(a, b event.Mismatch) int {
		return slices.Compare([]string{a.Table, a.Row, string(a.How)}, []string{b.Table, b.Row, string(b.How)})
	})
}

// A comparison checks rows against the hashes that the index has for some ranges of keys.
type comparison struct {
	*indexedSession
	expected map[string]ledger.Hash
	seen     map[string]bool
}

func (x *indexedSession) compareWith(ranges []rowindex.Range) (*comparison, error) {
	expected, err := x.index.Find(ranges)
	return &comparison{x, expected, make(map[string]bool, len(expected))}, err
}

// check compares one row with the index, and notes a mismatch if the row is not intact.
func (c *comparison) check(row rowindex.Entry) event.RowVerdict {
	want, listed := c.expected[row.Key]
	c.seen[row.Key] = true
	var how event.RowVerdict
	switch {
	case listed && row.Hash == want:
		return event.RowIntact
	case listed:
		how = event.RowChanged
	case c.index.Incomplete():
		how = event.RowUnvouched
	default:
		how = event.RowAdded
	}
	if how != event.RowUnvouched || !c.auditing {
		c.mismatches.add(row.Key, how)
	}
	return how
}

// finish notes the rows that should have been checked and were not, and returns their keys.
func (c *comparison) finish() (deleted []string) {
	if c.index.Incomplete() {
		c.mismatches.note(event.LostIndex)
	}
	for key := range c.expected {
		if !c.seen[key] {
			c.mismatches.add(key, event.RowDeleted)
			deleted = append(deleted, key)
		}
	}
	return deleted
}
