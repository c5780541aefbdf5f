package search

import (
	"context"
	"errors"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A Trail is the database that a View reads. A segment.Reader is one, and documents each method.
type Trail interface {
	Ledger
	BytesReader
	Custody(ctx context.Context) (*custody.State, error)

	// These find the batches that a search matches.
	Signed(ctx context.Context) (event.Ranges, error)
	Plan(ctx context.Context, positions event.Ranges) (segment.Plan, error)
	EachRowBatch(ctx context.Context, part segment.Part, lastCustody int64, visit func(segment.Batch) error) (segment.Faults, error)
	Moved(ctx context.Context, part segment.Part) (bool, error)
	NoteDamage(first int64)

	// These fetch the events that it has chosen.
	EachAt(ctx context.Context, positions []int64, visit func(*event.Event) error) error
	Bytes(ctx context.Context, e *event.Event) ([]byte, *store.Delivery, error)
	EachCheckedBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error
}

// A Ledger is the part of a Trail that stays in the database when a month is archived.
type Ledger interface {
	Tree
	End(ctx context.Context) (int64, error)
}

// A BytesReader fetches the exact bytes of events.
type BytesReader interface {
	EachBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error
}

// VisitBytes visits the bytes of each event. It fails on bytes that it cannot read, because
// passing over them would look like "no match". An event whose bytes are withheld from the
// reader is visited with none.
func VisitBytes(ctx context.Context, trail BytesReader, events []event.Event, visit func(i int, bytes []byte)) error {
	return trail.EachBytes(ctx, events, func(i int, bytes []byte, _ *store.Delivery, damage error) error {
		if damage != nil && !errors.Is(damage, ErrWithheld) {
			return fmt.Errorf("position %d: %w", events[i].Position, damage)
		}
		visit(i, bytes)
		return nil
	})
}

// EndOfRun returns where a run of at most so many positions ends, if it starts at from and may not
// pass end. It does not count a gap at the start, since a break in the ledger can leave one of any size.
func EndOfRun(ctx context.Context, trail Trail, from, end, most int64) (int64, error) {
	if end-from <= most {
		return end, nil
	}
	signed, err := trail.Signed(ctx)
	ahead := signed.Within(from, end-1)
	if len(ahead) == 0 {
		return end, err
	}
	return min(end, ahead[0][0]+most), err
}
