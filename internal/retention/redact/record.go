package redact

import (
	"context"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/search"
	"cairn/internal/store/custody"
	"cairn/internal/verify"
)

// A SignedReader is the part of the store that shows what a trail has signed.
type SignedReader interface {
	verify.Trail
	search.Ledger
}

// A signedState is what a trail had signed at one time: its custody state and its checkpoints.
type signedState struct {
	trail SignedReader
	state *custody.State
	// redacted and rewritten are the state's redactions and deliveries' hashes, by position.
	redacted  map[int64]*custody.Redaction
	rewritten map[int64]ledger.Hash
	// checkpoints holds the checkpoint of each epoch, newest first.
	checkpoints []ledger.Checkpoint
}

func readSigned(ctx context.Context, trail SignedReader, key ledger.Verifier) (signedState, error) {
	state, err := verify.Custody(ctx, verify.Options{Trail: trail, Key: key})
	if err != nil {
		return signedState{}, err
	}
	s := signedState{trail: trail, state: state, redacted: state.ByPosition(), rewritten: state.DeliveryHashes()}
	s.checkpoints, err = search.Checkpoints(ctx, trail)
	if err != nil {
		return signedState{}, err
	}
	// Verify has checked every epoch's checkpoint. The newest may have been replaced since
	// then, so its signature is checked again.
	if len(s.checkpoints) > 0 {
		_, err = key.Open(s.checkpoints[0].Note)
	}
	return s, err
}

// checkpointOf returns the checkpoint that covers a position, if any does.
func (s signedState) checkpointOf(position int64) (ledger.Checkpoint, bool) {
	for _, c := range s.checkpoints {
		if c.Start <= position {
			return c, position < c.End()
		}
	}
	return ledger.Checkpoint{}, false
}

// prove returns nil if e, with these very bytes, is the event that was signed.
func (s signedState) prove(ctx context.Context, e *event.Event, bytes []byte, seal ledger.Seal) error {
	c, _ := s.checkpointOf(e.Position)
	_, err := ledger.ProveInclusion(c, s.trail.Tiles(ctx, c.Start), e, bytes, seal)
	return err
}

// leafAt returns the signed leaf at a position, or zero if no checkpoint covers it.
func (s signedState) leafAt(ctx context.Context, position int64) (ledger.Hash, error) {
	c, covered := s.checkpointOf(position)
	if !covered {
		return ledger.Hash{}, nil
	}
	leaves, err := ledger.OpenLeaves(c, s.trail.Tiles(ctx, c.Start))
	if err != nil {
		return ledger.Hash{}, err
	}
	leaf, signed, err := leaves.At(position - c.Start)
	if err == nil && !signed {
		err = fmt.Errorf("the ledger is damaged at position %d; run `cairn verify`", position)
	}
	return leaf, err
}
