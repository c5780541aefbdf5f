package verify

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A Trail is the database that is checked. A segment.Reader is one. Nothing that it returns is
// trusted until it has been compared with something signed.
type Trail interface {
	eventReader
	rowReader
	ledgerReader
	custodyReader
	tableReader
}

// An eventReader reads the events and their bytes.
type eventReader interface {
	store.EventSource
	Event(ctx context.Context, position int64) (*event.Event, error)
	CountBetween(ctx context.Context, from, to int64) (int64, error)
	End(ctx context.Context) (int64, error)
}

// A rowReader reads the rows and the segments apart.
type rowReader interface {
	store.RowReader
	Row(ctx context.Context, position int64) (*event.Event, error)
	RowsAt(ctx context.Context, positions []int64) ([]event.Event, error)
	CountRows(ctx context.Context, from, to int64) (int64, error)
	Catalogue(ctx context.Context) (*store.Catalogue, error)
	File(s *store.Segment) *segment.File
}

// A ledgerReader reads the checkpoints and the hashes under them.
type ledgerReader interface {
	Snapshot(ctx context.Context, whole bool) (store.Snapshot, error)
	Tiles(ctx context.Context, start int64) ledger.TileReader
	IsReplica(ctx context.Context) (bool, error)
}

// A custodyReader finds the events that record retention, holds and redactions.
type custodyReader interface {
	CustodyEvents(ctx context.Context, from int64) ([]event.Event, error)
	LastCustodyEvent(ctx context.Context) (int64, error)
	custody.BitmapReader
	DroppedSources(ctx context.Context) ([]store.DroppedSource, error)
}

// A tableReader reads what is stored beside the events.
type tableReader interface {
	EverIndexed(ctx context.Context) (bool, error)
	Audit(ctx context.Context, key ledger.Verifier) ([]event.Mismatch, error)
	HasJSONB(ctx context.Context, from, to int64) (bool, error)
	EachOrphanDelivery(ctx context.Context, visit func(position int64)) error
	EachWrongJSONB(ctx context.Context, from, to int64, visit func(position int64)) error
}
