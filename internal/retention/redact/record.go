package redact

import (
	"context"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/verify"
)

// A record is what a trail has signed, at one time.
type record struct {
	trail *store.Reader
	state *custody.State
	// redacted and rewritten are the state's redactions and deliveries' hashes, by position.
	redacted  map[int64]*custody.Redaction
	rewritten map[int64]ledger.Hash
	// checkpoints has that of each epoch, newest first.
	checkpoints []ledger.Checkpoint
}

func signedRecord(ctx context.Context, trail *store.Reader, key ledger.Verifier) (record, error) {
	state, err := verify.Custody(ctx, verify.Options{Trail: trail, Key: key})
	if err != nil {
		return record{}, err
	}
	r := record{trail: trail, state: state, redacted: state.ByPosition(), rewritten: state.DeliveryHashes()}
	r.checkpoints, err = search.Checkpoints(ctx, trail)
	if err != nil {
		return record{}, err
	}
	// Verify has followed the chain of epochs. The newest may have grown since.
	if len(r.checkpoints) > 0 {
		_, err = key.Open(r.checkpoints[0].Note)
	}
	return r, err
}

// checkpointOf returns the one that covers a position, if any does.
func (r record) checkpointOf(position int64) (ledger.Checkpoint, bool) {
	for _, c := range r.checkpoints {
		if c.Start <= position {
			return c, position < c.End()
		}
	}
	return ledger.Checkpoint{}, false
}

// prove returns nil if e, with these very bytes, is the event that was signed.
func (r record) prove(ctx context.Context, e *event.Event, bytes []byte, seal ledger.Seal) error {
	c, _ := r.checkpointOf(e.Position)
	_, err := ledger.ProveInclusion(c, r.trail.Tiles(ctx, c.Start), e, bytes, seal)
	return err
}

// leafAt returns the signed leaf at a position, or zero if no checkpoint covers it.
func (r record) leafAt(ctx context.Context, position int64) (ledger.Hash, error) {
	c, covered := r.checkpointOf(position)
	if !covered {
		return ledger.Hash{}, nil
	}
	leaves, err := ledger.OpenLeaves(c, r.trail.Tiles(ctx, c.Start))
	if err != nil {
		return ledger.Hash{}, err
	}
	leaf, signed, err := leaves.At(position - c.Start)
	if err == nil && !signed {
		err = fmt.Errorf("the ledger is damaged at position %d; run `cairn verify`", position)
	}
	return leaf, err
}
