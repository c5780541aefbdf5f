package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/segment/index"
	"cairn/internal/store/custody"
)

// ErrTooManyValues means that a scan met more values than it may hold.
var ErrTooManyValues = errors.New("the matches hold too many different values to count; narrow the query or its times")

const (
	// maxTallyBytes is the most memory that a tally may use.
	maxTallyBytes = 32 << 20
	// valueOverhead is about how many bytes a value costs in a tally, besides its text.
	valueOverhead = 64
)

// A Frequency says how many events hold a value.
type Frequency struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// TopColumns lists the columns whose commonest values can be asked for.
var TopColumns = slices.DeleteFunc(slices.Clone(event.Columns), func(c event.Column) bool {
	return !slices.Contains([]string{"source", "sender", "type", "actor", "exe", "outcome"}, c.Name)
})

// Top returns, for each of the columns, up to limit of the commonest values that are not empty.
func Top(ctx context.Context, v *View, r Request, columns []event.Column, limit int) (map[string][]Frequency, error) {
	total := newTally(columns)
	err := sumUp(ctx, v, r, summing[*tally]{
		ofBatch: func(m matches) (*tally, error) {
			t := newTally(columns)
			return t, t.addMatches(m)
		},
		ofArchive: func(files []custody.File) (*tally, error) {
			t := newTally(columns)
			return t, v.engine.Values(ctx, files, r, columns, t.add)
		},
		add: total.addTally,
	})
	if err != nil {
		return nil, err
	}
	return total.top(limit), nil
}

// A tally counts the values of columns in memory.
type tally struct {
	columns []event.Column
	// counts has a map for each column, from a value to the number of events that hold it.
	counts []map[string]int64
	// bytes is about how much memory counts takes.
	bytes int
}

func newTally(columns []event.Column) *tally {
	t := &tally{columns: columns}
	for range columns {
		t.counts = append(t.counts, map[string]int64{})
	}
	return t
}

func (t *tally) addMatches(m matches) (err error) {
	summed := &index.Counts{}
	if m.all {
		summed, err = m.batch.Counts()
		if err != nil {
			return err
		}
	}
	for i, column := range t.columns {
		if summed != nil && summed.Values[column.Name] != nil {
			err = t.addCounts(i, summed.Values[column.Name])
		} else {
			err = t.addColumn(i, m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addColumn reads the column with that index, and counts its values in the rows that match.
func (t *tally) addColumn(column int, m matches) error {
	values, err := m.batch.Column(t.columns[column].Name)
	if err != nil {
		return err
	}
	counts := make([]int64, len(values.Values))
	for row := range m.rows.EachSet() {
		counts[values.IDs[row]]++
	}
	for id, n := range counts {
		if err := t.add(column, values.Values[id], n); err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) addTally(other *tally) error {
	for column, counts := range other.counts {
		if err := t.addCounts(column, counts); err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) addCounts(column int, counts map[string]int64) error {
	for value, n := range counts {
		if err := t.add(column, value, n); err != nil {
			return err
		}
	}
	return nil
}

// add counts n more events that have a value in the column with that index.
func (t *tally) add(column int, value string, n int64) error {
	if value == "" || n == 0 {
		return nil
	}
	counts := t.counts[column]
	if counts[value] == 0 {
		t.bytes += len(value) + valueOverhead
	}
	counts[value] += n
	if t.bytes > maxTallyBytes {
		return ErrTooManyValues
	}
	return nil
}

// top returns the commonest values of each column. Values that tie are in alphabetical order.
func (t *tally) top(limit int) map[string][]Frequency {
	top := map[string][]Frequency{}
	for i, c := range t.columns {
		all := make([]Frequency, 0, len(t.counts[i]))
		for value, n := range t.counts[i] {
			all = append(all, Frequency{Value: value, Count: n})
		}
		slices.SortFunc(all, func(a, b Frequency) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Value, b.Value))
		})
		top[c.Name] = all[:min(limit, len(all))]
	}
	return top
}
