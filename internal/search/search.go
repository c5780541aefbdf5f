// Package search answers queries over the trail. Page, Each, Count, CountOverTime and Top each
// take a Request and a Trail to read.
//
// The database narrows a search by the events' columns. Whatever SQL cannot decide, such as a
// term about an event's bytes, is then matched here, in a scan of the candidates.
package search

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
)

// A Request selects events.
type Request struct {
	Query *query.Query
	Clock store.Clock
	// From is inclusive and To exclusive. Nil leaves that end open.
	From, To *event.Time

	// within holds the ranges of positions that may have a match. Nil means all of them.
	within []store.Range
}

// filter returns the part of r that the database can apply.
func (r Request) filter() store.Filter {
	return store.Filter{
		Where:  r.Query.Narrow(),
		Hint:   r.Query.Root,
		Within: r.within,
		Clock:  r.Clock,
		From:   r.From,
		To:     r.To,
	}
}

// narrowed returns r, limited to the ranges of positions that the sieves do not rule out.
func (r Request) narrowed(ctx context.Context, trail Ledger) (Request, error) {
	within, err := trail.Candidates(ctx, r.filter())
	r.within = within
	return r, err
}

// errEnough is what a visit returns to stop early, when it has all that it needs.
var errEnough = errors.New("enough")

// Count returns the exact number of matches.
func Count(ctx context.Context, trail Trail, r Request) (int64, error) {
	r, err := r.narrowed(ctx, trail)
	if err != nil {
		return 0, err
	}
	if !r.Query.NeedsMatch() {
		return trail.Count(ctx, r.filter())
	}
	var count int64
	err = r.scanAll(ctx, trail, func(*event.Event) error {
		count++
		return nil
	})
	return count, err
}
