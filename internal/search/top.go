package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/store"
)

// ErrTooManyValues means that a scan met more values than it may hold.
var ErrTooManyValues = errors.New("the matches hold too many different values to count; narrow the query or its times")

const (
	// maxTallyBytes is the most memory that a tally may use.
	maxTallyBytes = 32 << 20
	// valueOverhead is about how many bytes a value costs in a tally, besides its text.
	valueOverhead = 64
)

// Top returns the commonest values of each column among the matches, as
// store.Reader.Top does.
func Top(ctx context.Context, trail Trail, r Request, columns []event.Column, limit int) (map[string][]store.Frequency, error) {
	r, err := r.narrowed(ctx, trail)
	if err != nil {
		return nil, err
	}
	if !r.Query.NeedsMatch() {
		return trail.Top(ctx, r.filter(), columns, limit)
	}
	t := newTally(columns)
	err = r.scanAll(ctx, trail, t.addEvent)
	if err != nil {
		return nil, err
	}
	return t.top(limit), nil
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

// addEvent counts the value that e has in each column.
func (t *tally) addEvent(e *event.Event) error {
	for i, column := range t.columns {
		if err := t.add(i, *column.Field(e), 1); err != nil {
			return err
		}
	}
	return nil
}

// add counts n more events that have a value in the column with that index.
func (t *tally) add(column int, value string, n int64) error {
	if value == "" {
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
func (t *tally) top(limit int) map[string][]store.Frequency {
	top := map[string][]store.Frequency{}
	for i, c := range t.columns {
		all := make([]store.Frequency, 0, len(t.counts[i]))
		for value, n := range t.counts[i] {
			all = append(all, store.Frequency{Value: value, Count: n})
		}
		slices.SortFunc(all, func(a, b store.Frequency) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Value, b.Value))
		})
		top[c.Name] = all[:min(limit, len(all))]
	}
	return top
}
