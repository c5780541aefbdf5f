package store

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/rowindex"
)

// A Mismatch is a row of a side table that is not as Cairn left it.
type Mismatch struct {
	Table string `json:"table"`
	// Row is the row's path in the index, such as a source and a sender, with slashes between.
	Row string  `json:"row"`
	How Verdict `json:"how"`
}

// TablesSubject is what the damage finding that lists mismatches is about.
var TablesSubject = event.SenderKey{Source: event.Own, Sender: "tables"}

// A Verdict is how a row compares with the index.
type Verdict string

// The verdicts. Unvouched is said once, of the index, and stands for every row that the
// index can say nothing about.
const (
	intact    Verdict = ""
	Changed   Verdict = "changed"
	Added     Verdict = "added"
	Deleted   Verdict = "deleted"
	Unvouched Verdict = "unvouched"
)

// LostIndex is the Mismatch of an index that is absent or damaged.
var LostIndex = Mismatch{Table: indexTable, How: Unvouched}

func (m Mismatch) String() string {
	if m == LostIndex {
		return "the signed index of the tables is absent or damaged, so some or all of their rows cannot be checked"
	}
	return fmt.Sprintf("the row %q of the table %s was %s outside Cairn", m.Row, m.Table, m.How)
}

// mismatches is a set of them. The zero value is empty.
type mismatches struct {
	all map[Mismatch]bool
	// senders are those whose state is among them.
	senders map[event.SenderKey]bool
}

func (s *mismatches) note(m Mismatch) {
	if s.all == nil {
		s.all, s.senders = map[Mismatch]bool{}, map[event.SenderKey]bool{}
	}
	s.all[m] = true
}

// add notes the row that has that key in the index.
func (s *mismatches) add(key string, how Verdict) {
	parts := strings.Split(strings.TrimSuffix(key, keySeparator), keySeparator)
	table, path := parts[0], parts[1:]
	if how == Unvouched {
		s.note(LostIndex)
	} else {
		s.note(Mismatch{Table: table, Row: event.Bound(strings.Join(path, "/")), How: how})
	}
	if table == stateTable.name {
		s.senders[event.SenderKey{Source: event.Bound(path[0]), Sender: event.Bound(path[1])}] = true
	}
}

func (s *mismatches) sorted() []Mismatch {
	return slices.SortedFunc(maps.Keys(s.all), func(a, b Mismatch) int {
		return slices.Compare([]string{a.Table, a.Row, string(a.How)}, []string{b.Table, b.Row, string(b.How)})
	})
}

// A comparison holds rows against what the index has for some ranges of keys.
type comparison struct {
	*indexed
	expected map[string]ledger.Hash
	seen     map[string]bool
}

func (x *indexed) compareWith(ranges []rowindex.Range) (*comparison, error) {
	expected, err := x.index.Find(ranges)
	return &comparison{x, expected, make(map[string]bool, len(expected))}, err
}

// judge notes a row that is not intact.
func (c *comparison) judge(row rowindex.Entry) Verdict {
	want, listed := c.expected[row.Key]
	c.seen[row.Key] = true
	var how Verdict
	switch {
	case listed && row.Hash == want:
		return intact
	case listed:
		how = Changed
	case c.index.Incomplete():
		how = Unvouched
	default:
		how = Added
	}
	if how != Unvouched || !c.surveying {
		c.mismatches.add(row.Key, how)
	}
	return how
}

// finish notes the rows that should have been judged and were not, and returns their keys.
func (c *comparison) finish() (deleted []string) {
	if c.index.Incomplete() {
		c.mismatches.note(LostIndex)
	}
	for key := range c.expected {
		if !c.seen[key] {
			c.mismatches.add(key, Deleted)
			deleted = append(deleted, key)
		}
	}
	return deleted
}
