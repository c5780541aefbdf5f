package redact

import (
	"context"
	"fmt"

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
	return signedWith(ctx, trail, key, state)
}

// signedWith joins the present checkpoints to a custody state that is known to be the signed one.
func signedWith(ctx context.Context, trail SignedReader, key ledger.Verifier, state *custody.State) (s signedState, err error) {
	s = signedState{trail: trail, state: state, redacted: state.ByPosition(), rewritten: state.DeliveryHashes()}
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

// A leafReader reads the ledger's leaves. It is quickest in order of position.
type leafReader struct {
	signedState
	ctx context.Context
	// opened holds the leaves of each epoch that has been read, by its start.
	opened map[int64]*ledger.Leaves
}

func (s signedState) newLeafReader(ctx context.Context) *leafReader {
	return &leafReader{signedState: s, ctx: ctx, opened: map[int64]*ledger.Leaves{}}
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

// at returns the stored leaf at a position, and whether a checkpoint vouches for it.
func (r *leafReader) at(position int64) (leaf ledger.Hash, signed bool, err error) {
	c, covered := r.checkpointOf(position)
	if !covered {
		return ledger.Hash{}, false, nil
	}
	if r.opened[c.Start] == nil {
		r.opened[c.Start], err = ledger.OpenLeaves(c, r.trail.Tiles(r.ctx, c.Start))
		if err != nil {
			return ledger.Hash{}, false, err
		}
	}
	return r.opened[c.Start].At(position - c.Start)
}

// signedAt returns the signed leaf at a position, or zero if no checkpoint covers it.
func (r *leafReader) signedAt(position int64) (ledger.Hash, error) {
	leaf, signed, err := r.at(position)
	_, covered := r.checkpointOf(position)
	if err == nil && covered && !signed {
		err = fmt.Errorf("the ledger is damaged at position %d; run `cairn verify`", position)
	}
	return leaf, err
}
