package sink

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/store"
)

// A Trail is what sinks read. A segment.Reader is one, and documents each method.
type Trail interface {
	search.Trail
	Event(ctx context.Context, position int64) (*event.Event, error)
	Head(ctx context.Context) (store.Head, error)
	Findings(ctx context.Context) ([]event.Finding, error)
	Sinks(ctx context.Context) (map[string]store.Sink, error)
}
