package search

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
)

// scanChunk is how many candidates a scan holds at a time.
const scanChunk = 4096

// all visits every match of a query that SQL cannot decide, in whichever order is cheapest. Each
// page of the archive is a pass over its months, and a row group for each event.
func (r Request) all(ctx context.Context, trail Trail, visit func(*event.Event) error) error {
	if v, ok := trail.(*View); ok && len(v.reached(r.filter())) > 0 {
		return Each(ctx, trail, r, func(record Record) error { return visit(record.Event) })
	}
	return r.scan(ctx, trail, nil, scanChunk, visit)
}

// scan narrows by columns in SQL, then matches the candidates. It starts with as
// many candidates as the caller wants matches.
func (r Request) scan(ctx context.Context, trail Trail, after *store.Cursor, want int, visit func(*event.Event) error) error {
	var chunk []event.Event
	for ; ; want = min(8*want, scanChunk) {
		chunk = chunk[:0]
		text := 0
		err := trail.Newest(ctx, r.filter(), after, want, func(e *event.Event) error {
			if chunk, text = append(chunk, *e), text+len(e.Text); text > pageText {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) || len(chunk) == 0 {
			return err
		}
		after = markOf(&chunk[len(chunk)-1])
		if err := r.visitMatches(ctx, trail, chunk, visit); err != nil {
			return err
		}
	}
}

// visitMatches visits in order those of the candidates that match. It overwrites the slice.
func (r Request) visitMatches(ctx context.Context, trail Trail, candidates []event.Event, visit func(*event.Event) error) error {
	candidates, err := r.allowedByColumns(ctx, candidates)
	if err != nil {
		return err
	}
	ruledOut := make([]bool, len(candidates))
	if r.Query.NeedsBytes() {
		err := eachWhole(ctx, trail, candidates, func(i int, bytes []byte, _ *store.Delivery) {
			ruledOut[i] = ctx.Err() != nil || !r.Query.Match(&candidates[i], bytes)
		})
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return err
		}
	}
	for i := range candidates {
		if ruledOut[i] {
			continue
		}
		if err := visit(&candidates[i]); err != nil {
			return err
		}
	}
	return nil
}

// allowedByColumns removes the events that cannot match, so that their bytes are not read.
// An expression can be slow, so it stops matching once the request has ended.
func (r Request) allowedByColumns(ctx context.Context, events []event.Event) ([]event.Event, error) {
	events = slices.DeleteFunc(events, func(e event.Event) bool { return ctx.Err() != nil || !r.Query.MayMatch(&e) })
	return events, ctx.Err()
}
