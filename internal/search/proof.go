package search

import (
	"context"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/segment/archive"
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

// A Tree reads the ledger's checkpoints and hashes.
type Tree interface {
	EpochLister
	Tiles(ctx context.Context, start int64) ledger.TileReader
}

// A ProofReader reads what a proof of inclusion is made from.
type ProofReader interface {
	Tree
	Bytes(ctx context.Context, e *event.Event) ([]byte, *store.Delivery, error)
}

// Prove returns the inclusion proof of e under the newest checkpoint of its epoch.
func Prove(ctx context.Context, trail ProofReader, e *event.Event) (*ledger.Inclusion, error) {
	bytes, delivery, err := trail.Bytes(ctx, e)
	if err != nil {
		return nil, err
	}
	return proveWith(ctx, trail, e, bytes, delivery.Seal)
}

// CheckOf returns the check that an event, which may be from elsewhere, is in a trail's ledger.
func CheckOf(trail Tree) archive.LedgerCheck {
	return func(ctx context.Context, e *event.Event, bytes []byte, seal ledger.Seal) error {
		_, err := proveWith(ctx, trail, e, bytes, seal)
		return err
	}
}

func proveWith(ctx context.Context, trail Tree, e *event.Event, bytes []byte, seal ledger.Seal) (*ledger.Inclusion, error) {
	checkpoints, err := Checkpoints(ctx, trail)
	if err != nil {
		return nil, err
	}
	for _, c := range checkpoints {
		if c.Start <= e.Position {
			return ledger.ProveInclusion(c, trail.Tiles(ctx, c.Start), e, bytes, seal)
		}
	}
	return nil, fmt.Errorf("%w: no checkpoint covers it", ledger.ErrNotIncluded)
}
