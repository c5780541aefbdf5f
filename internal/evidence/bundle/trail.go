package bundle

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/verify"
)

// A Trail is what a bundle is made from. A segment.Reader is one, and documents each method.
type Trail interface {
	verify.Trail
	search.Ledger
	Head(ctx context.Context) (store.Head, error)
	Bytes(ctx context.Context, e *event.Event) ([]byte, *store.Delivery, error)
	Cosignatures(ctx context.Context) ([]store.Cosignature, error)
	Unsigned(ctx context.Context) ([]store.Range, error)
}
