package witness

import (
	"context"

	"cairn/internal/ledger"
	"cairn/internal/search"
	"cairn/internal/store"
)

// A Trail is what this package reads. A segment.Reader is one, and documents each method.
type Trail interface {
	search.Ledger
	Head(ctx context.Context) (store.Head, error)
	LastCosignature(ctx context.Context, w ledger.Witness) (store.Cosignature, error)
}
