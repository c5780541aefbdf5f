package sink

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/search/follow"
	"cairn/internal/store"
)

// A Trail is what sinks read. A store.Reader is one, and documents each method.
type Trail interface {
	follow.Trail
	search.Trail
	Head(ctx context.Context) (store.Head, error)
	Findings(ctx context.Context) ([]event.Finding, error)
	Sinks(ctx context.Context) (map[string]store.Sink, error)
}
