package search

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/store"
)

// scanChunk is how many candidates a scan holds at a time.
const scanChunk = 4096

// all visits every match of a query that needs bytes, in whichever order is cheapest. Each
// page of the archive is a pass over its months, and a row group for each event.
func (r Request) all(ctx context.Context, trail Trail, visit func(*event.Event) error) error {
	if v, ok := trail.(*View); ok && len(v.reached(r.filter())) > 0 {
		return Each(ctx, trail, r, func(record Record) error { return visit(record.Event) })
	}
	return r.scan(ctx, trail, nil, scanChunk, visit)
}

// scan narrows by columns in SQL, then matches the candidates' bytes. It starts with as
// many candidates as the caller wants matches.
func (r Request) scan(ctx context.Context, trail Trail, after *store.Mark, want int, visit func(*event.Event) error) error {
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
		matched := make([]bool, len(chunk))
		err = eachWhole(ctx, trail, chunk, func(i int, bytes []byte, _ *store.Delivery) { matched[i] = r.Query.Match(&chunk[i], bytes) })
		for i := 0; i < len(chunk) && err == nil; i++ {
			if matched[i] {
				err = visit(&chunk[i])
			}
		}
		if err != nil {
			return err
		}
		after = markOf(&chunk[len(chunk)-1])
	}
}
