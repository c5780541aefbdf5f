package search

import (
	"context"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
)

// Checkpoints returns each epoch's newest checkpoint that parses and is filed under
// its own start, newest first. Their signatures are for whoever receives them
// to check.
func Checkpoints(ctx context.Context, trail Ledger) ([]ledger.Checkpoint, error) {
	epochs, err := trail.Epochs(ctx)
	var checkpoints []ledger.Checkpoint
	for _, e := range slices.Backward(epochs) {
		if c, err := ledger.ParseCheckpoint(e.Note); err == nil && c.Start == e.Start {
			checkpoints = append(checkpoints, c)
		}
	}
	return checkpoints, err
}

// Prove returns the inclusion proof of e under the newest checkpoint of its epoch.
func Prove(ctx context.Context, trail Trail, e *event.Event) (*ledger.Inclusion, error) {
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
