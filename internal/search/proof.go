package search

import (
	"context"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// An EpochLister lists the ledger's epochs, oldest first.
type EpochLister interface {
	Epochs(ctx context.Context) ([]store.Epoch, error)
}

// Checkpoints returns the newest checkpoint of each epoch, starting with the newest epoch. It
// leaves out one that does not parse, or that is stored under another epoch than its own. It
// checks no signature, which is the job of whoever receives them.
func Checkpoints(ctx context.Context, trail EpochLister) ([]ledger.Checkpoint, error) {
	epochs, err := trail.Epochs(ctx)
	var checkpoints []ledger.Checkpoint
	for _, epoch := range slices.Backward(epochs) {
		checkpoint, parseErr := ledger.ParseCheckpoint(epoch.Note)
		if parseErr == nil && checkpoint.Start == epoch.Start {
			checkpoints = append(checkpoints, checkpoint)
		}
	}
	return checkpoints, err
}

// A ProofReader reads what a proof of inclusion is made from.
type ProofReader interface {
	EpochLister
	Bytes(ctx context.Context, e *event.Event) ([]byte, *store.Delivery, error)
	Tiles(ctx context.Context, start int64) ledger.TileReader
}

// Prove returns the inclusion proof of e under the newest checkpoint of its epoch.
func Prove(ctx context.Context, trail ProofReader, e *event.Event) (*ledger.Inclusion, error) {
	bytes, delivery, err := trail.Bytes(ctx, e)
	if err != nil {
		return nil, err
	}
	checkpoints, err := Checkpoints(ctx, trail)
	if err != nil {
		return nil, err
	}
	for _, c := range checkpoints {
		if c.Start <= e.Position {
			return ledger.ProveInclusion(c, trail.Tiles(ctx, c.Start), e, bytes, delivery.Seal)
		}
	}
	return nil, fmt.Errorf("%w: no checkpoint covers it", ledger.ErrNotIncluded)
}
