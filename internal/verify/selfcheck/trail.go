package selfcheck

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/verify"
)

// A Trail is what a Checker reads. A segment.Reader is one.
type Trail interface {
	verify.Trail
	Custody(ctx context.Context) (*custody.State, error)
	Months(ctx context.Context) ([]store.Month, error)
	LiveFindings(ctx context.Context, keys []event.SenderKey) ([]event.Finding, error)
	States(ctx context.Context, keys []store.StateKey) ([]store.State, error)
	// MismatchSeen signals when some read has met a row that Cairn did not write.
	MismatchSeen() <-chan struct{}
	// DamageSeen signals when some read has found events missing or damaged.
	DamageSeen() <-chan struct{}
}
