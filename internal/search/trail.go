package search

import (
	"context"
	"errors"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// A Trail is what a search reads: a store.Reader, which says what each method does, or a View.
type Trail interface {
	Ledger
	Event(ctx context.Context, position int64) (*event.Event, error)
	Newest(ctx context.Context, f store.Filter, after *store.Cursor, limit int, visit func(*event.Event) error) error
	Oldest(ctx context.Context, f store.Filter, after *store.Cursor, limit int, visit func(*event.Event) error) error
	Run(ctx context.Context, f store.Filter, from, to int64) (events []event.Event, next int64, err error)
	Count(ctx context.Context, f store.Filter) (int64, error)
	Extent(ctx context.Context, f store.Filter, rough bool) (first, last event.Time, err error)
	CountBy(ctx context.Context, f store.Filter, origin event.Time, step int64) (map[int64]int64, error)
	Top(ctx context.Context, f store.Filter, columns []event.Column, limit int) (map[string][]store.Frequency, error)
	Bytes(ctx context.Context, e *event.Event) ([]byte, *store.Delivery, error)
	EachBytes(ctx context.Context, events []event.Event, visit bytesVisit) error
}

type bytesVisit = func(i int, bytes []byte, d *store.Delivery, damage error) error

// A Ledger is the part of a Trail that never leaves the database.
type Ledger interface {
	End(ctx context.Context) (int64, error)
	Candidates(ctx context.Context, f store.Filter) ([]store.Range, error)
	Epochs(ctx context.Context) ([]store.Epoch, error)
	Tiles(ctx context.Context, start int64) ledger.TileReader
}

// eachWhole is EachBytes, but fails on bytes that it cannot read, since passing over them
// would look like "no". An event whose bytes are withheld is visited with none.
func eachWhole(ctx context.Context, trail Trail, events []event.Event, visit func(i int, bytes []byte, d *store.Delivery)) error {
	return trail.EachBytes(ctx, events, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		if damage != nil && !errors.Is(damage, ErrWithheld) {
			return fmt.Errorf("position %d: %w", events[i].Position, damage)
		}
		visit(i, bytes, d)
		return nil
	})
}
