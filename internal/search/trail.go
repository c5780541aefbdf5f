package search

import (
	"context"
	"errors"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// A Trail is what a search reads. A store.Reader is one, and documents each method. A View is
// another, which adds the archive and the reader's scope.
type Trail interface {
	Ledger
	BytesReader
	Event(ctx context.Context, position int64) (*event.Event, error)
	Bytes(ctx context.Context, e *event.Event) ([]byte, *store.Delivery, error)

	// These list events.
	Newest(ctx context.Context, f store.Filter, after *store.Cursor, limit int, visit func(*event.Event) error) error
	Oldest(ctx context.Context, f store.Filter, after *store.Cursor, limit int, visit func(*event.Event) error) error
	Run(ctx context.Context, f store.Filter, from, to int64) (events []event.Event, next int64, err error)

	// These sum events up.
	Count(ctx context.Context, f store.Filter) (int64, error)
	Extent(ctx context.Context, f store.Filter, rough bool) (first, last event.Time, err error)
	CountBy(ctx context.Context, f store.Filter, origin event.Time, step int64) (map[int64]int64, error)
	Top(ctx context.Context, f store.Filter, columns []event.Column, limit int) (map[string][]store.Frequency, error)
}

// A Ledger is the part of a Trail that stays in the database when a month is archived.
type Ledger interface {
	EpochLister
	End(ctx context.Context) (int64, error)
	Candidates(ctx context.Context, f store.Filter) ([]store.Range, error)
	Tiles(ctx context.Context, start int64) ledger.TileReader
}

// A BytesReader fetches the exact bytes of events.
type BytesReader interface {
	EachBytes(ctx context.Context, events []event.Event, visit bytesVisit) error
}

// A bytesVisit gets the bytes of events[i] and their delivery, or why they could not be read.
type bytesVisit = func(i int, bytes []byte, d *store.Delivery, damage error) error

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
