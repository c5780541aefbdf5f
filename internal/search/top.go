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
func Top(ctx context.Context, trail *store.Reader, r Request, columns []event.Column, limit int) (map[string][]store.Frequency, error) {
	if !r.Query.NeedsBytes() {
		return trail.Top(ctx, r.filter(), columns, limit)
	}
	counts, held := make([]map[string]int64, len(columns)), 0
	for i := range counts {
		counts[i] = map[string]int64{}
	}
	err := r.scan(ctx, trail, nil, func(e *event.Event) error {
		for i, c := range columns {
			if value := *c.Field(e); value != "" {
				if counts[i][value]++; counts[i][value] == 1 {
					held += len(value) + valueOverhead
				}
			}
		}
		if held > topMemory {
			return ErrTooManyValues
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	top := map[string][]store.Frequency{}
	for i, c := range columns {
		all := make([]store.Frequency, 0, len(counts[i]))
		for value, n := range counts[i] {
			all = append(all, store.Frequency{Value: value, Count: n})
		}
		slices.SortFunc(all, func(a, b store.Frequency) int {
			return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Value, b.Value))
		})
		top[c.Name] = all[:min(limit, len(all))]
	}
	return top, nil
}
