package selfcheck

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/verify"
)

// A Trail is what a Checker reads. A store.Reader is one.
type Trail interface {
	verify.Trail
	Months(ctx context.Context) ([]store.Month, error)
	LiveFindings(ctx context.Context, keys []event.SenderKey) ([]event.Finding, error)
	States(ctx context.Context, keys []store.StateKey) ([]store.State, error)
	// MismatchSeen signals when some read has met a row that Cairn did not write.
	MismatchSeen() <-chan struct{}
}
