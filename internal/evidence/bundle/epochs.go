package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/ledger"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/store/frames"
	"cairn/internal/verify"
	"cairn/internal/words"
)

// An epoch is a checkpoint to which the trail's key leads.
type epoch struct {
	ledger.Checkpoint
	key    ledger.Verifier
	broken string
	prover *ledger.Prover
	// needs is the size of the smallest tree that holds its events in the bundle.
	needs int64
}

var damage = []error{ledger.ErrNotIncluded, ledger.ErrBadTile, frames.ErrDamaged, store.ErrNoDelivery}

// epochs returns them oldest first. The manifest will vouch for each, so none is taken from
// the epoch table but the newest: a proven break names the checkpoint and the key before it.
func (s Source) epochs(ctx context.Context) (epochs []*epoch, err error) {
	head, err := s.Trail.Head(ctx)
	if err != nil {
		return nil, err
	}
	for key, note := s.Key, head.Note; ; {
		c, err := key.Open(note)
		if err != nil {
			return nil, fmt.Errorf("%w: a checkpoint is %w", ledger.ErrNotIncluded, err)
		}
		e := &epoch{Checkpoint: c, key: key, prover: ledger.NewProver(c, s.Trail.Tiles(ctx, c.Start))}
		if epochs = slices.Insert(epochs, 0, e); c.Start == 0 {
			return epochs, nil
		}
		b, err := s.breakOf(ctx, e)
		if slices.ContainsFunc(damage, func(each error) bool { return errors.Is(err, each) }) {
			// Old damage must not stand in the way of proving what came after it.
			e.broken = fmt.Sprintf("The ledger_break at position %d is damaged, so nothing before it is proven.", c.Start)
			return epochs, nil
		} else if err != nil {
			return nil, fmt.Errorf("the ledger_break at position %d: %w", c.Start, err)
		}
		if e.broken, note = words.Break(b.Summary()), b.LastGood; note == "" {
			return epochs, nil
		}
		if previous, err := ledger.ParseVerifier(b.PreviousKey); err == nil {
			key = previous
		}
	}
}

func (s Source) breakOf(ctx context.Context, e *epoch) (b ledger.Break, err error) {
	first, err := s.Trail.Event(ctx, e.Start)
	if errors.Is(err, store.ErrNotFound) {
		return s.restatedBreak(ctx, e.Start)
	} else if err != nil {
		return b, err
	}
	bytes, d, err := s.Trail.Bytes(ctx, first)
	if err != nil {
		return b, err
	}
	if _, err := e.prover.Prove(first, bytes, d.Seal); err != nil {
		return b, err
	}
	return b, json.Unmarshal(bytes, &b)
}

// restatedBreak finds a break whose month has left the database.
func (s Source) restatedBreak(ctx context.Context, start int64) (ledger.Break, error) {
	state, err := verify.Custody(ctx, verify.Options{Trail: s.Trail, Key: s.Key})
	if err != nil {
		return ledger.Break{}, err
	}
	for _, b := range state.Breaks {
		if b.Start == start {
			return b, nil
		}
	}
	return ledger.Break{}, fmt.Errorf("%w: it is missing", ledger.ErrNotIncluded)
}

// holding returns the epoch that covers a position, or nil.
func holding(epochs []*epoch, position int64) *epoch {
	for _, e := range epochs {
		if e.Start <= position && position < e.End() {
			return e
		}
	}
	return nil
}

// prove returns r's line, but for where its bytes are.
func (e *epoch) prove(r search.Record) (*line, error) {
	p, err := e.prover.Prove(r.Event, r.Bytes, r.Seal)
	if err != nil {
		return nil, fmt.Errorf("position %d: %w", r.Position, err)
	}
	e.needs = max(e.needs, p.Index+1)
	return &line{Position: p.Position, Columns: p.Columns, Salt: p.Salt, DeliveryHash: p.DeliveryHash, Hashes: p.Hashes}, nil
}

// needsWitness reports whether an epoch has events in a bundle, or stands for an empty one.
func needsWitness(epochs []*epoch, i int, events int64) bool {
	return epochs[i].needs > 0 || events == 0 && i == len(epochs)-1
}

// cosignatures picks, of each witness, the earliest that covers the epoch's events in the
// bundle, since that says most about their age; or else the one that covers most.
func (e *epoch) cosignatures(kept []store.Cosignature, tiles ledger.TileReader) ([]Cosignature, error) {
	var picked []ledger.Checkpoint
	var witness string
	for _, row := range kept {
		c, err := ledger.ParseCheckpoint(row.Note)
		switch last := len(picked) - 1; {
		case err != nil || c.Origin != e.Origin || c.Size > e.Size:
		case last < 0 || row.Witness != witness:
			picked, witness = append(picked, c), row.Witness
		case picked[last].Size < min(e.needs, c.Size):
			picked[last] = c
		}
	}
	all := []Cosignature{}
	for _, c := range picked {
		hashes, err := ledger.ProveConsistency(e.Checkpoint, tiles, c.Size)
		if err != nil {
			return nil, err
		}
		all = append(all, Cosignature{c.Note, hashes})
	}
	return all, nil
}
