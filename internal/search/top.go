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

// What a scan may hold, and about what a value costs besides its text.
const (
	topMemory     = 32 << 20
	valueOverhead = 64
)

// Top returns the commonest values of each column among the matches, as
// store.Reader.Top does.
func Top(ctx context.Context, trail Trail, r Request, columns []event.Column, limit int) (map[string][]store.Frequency, error) {
	r, err := r.sieved(ctx, trail)
	if err != nil {
		return nil, err
	}
	if !r.Query.NeedsMatch() {
		return trail.Top(ctx, r.filter(), columns, limit)
	}
	t := newTally(columns)
	err = r.all(ctx, trail, func(e *event.Event) (err error) {
		for i := 0; i < len(columns) && err == nil; i++ {
			err = t.add(i, *columns[i].Field(e), 1)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return t.top(limit), nil
}

// A tally counts the values of columns in memory.
type tally struct {
	columns []event.Column
	counts  []map[string]int64
	held    int
}

func newTally(columns []event.Column) *tally {
	t := &tally{columns: columns}
	for range columns {
		t.counts = append(t.counts, map[string]int64{})
	}
	return t
}

func (t *tally) add(column int, value string, n int64) error {
	if value == "" {
		return nil
	}
	if t.counts[column][value] += n; t.counts[column][value] == n {
		t.held += len(value) + valueOverhead
	}
	if t.held > topMemory {
		return ErrTooManyValues
	}
	return nil
}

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
