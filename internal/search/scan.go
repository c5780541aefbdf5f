package search

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
)

const (
	// maxChunk is the most candidates that a scan holds at a time.
	maxChunk = 4096
	// chunkGrowth is how many times larger each chunk is than the one before, up to maxChunk.
	chunkGrowth = 8
)

// scanAll visits every match of a query that SQL cannot decide, in whichever order is cheapest.
// The archive is read in order of position, because each page in order of time would cost a
// pass over its months, and then a row group for each event.
func (r Request) scanAll(ctx context.Context, trail Trail, visit func(*event.Event) error) error {
	view, isView := trail.(*View)
	if isView && len(view.archivedMonths(r.filter())) > 0 {
		return Each(ctx, trail, r, func(record Record) error { return visit(record.Event) })
	}
	return r.scan(ctx, trail, nil, maxChunk, visit)
}

// scan visits the matches after a cursor, newest first. It reads the candidates from the database
// in chunks, and matches them here. The first chunk is only as large as the number of matches
// that the caller wants, in case most candidates match.
func (r Request) scan(ctx context.Context, trail Trail, after *store.Cursor, want int, visit func(*event.Event) error) error {
	var chunk []event.Event
	chunkSize := want
	for {
		chunk = chunk[:0]
		textBytes := 0
		err := trail.Newest(ctx, r.filter(), after, chunkSize, func(e *event.Event) error {
			chunk = append(chunk, *e)
			textBytes += len(e.Text)
			if textBytes > maxPageBytes {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			return err
		}
		if len(chunk) == 0 {
			return nil
		}
		after = CursorAt(&chunk[len(chunk)-1])
		if err := r.visitMatches(ctx, trail, chunk, visit); err != nil {
			return err
		}
		chunkSize = min(chunkGrowth*chunkSize, maxChunk)
	}
}

// visitMatches visits in order those of the candidates that match. It overwrites the slice.
func (r Request) visitMatches(ctx context.Context, trail BytesReader, candidates []event.Event, visit func(*event.Event) error) error {
	candidates, err := r.allowedByColumns(ctx, candidates)
	if err != nil {
		return err
	}
	ruledOut := make([]bool, len(candidates))
	if r.Query.NeedsBytes() {
		err := VisitBytes(ctx, trail, candidates, func(i int, bytes []byte) {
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
