package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/ledger"
	"cairn/internal/search"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/frames"
	"cairn/internal/verify"
	"cairn/internal/words"
)

// An epoch is one of the ledger's trees, with a checkpoint that the trail's key vouches for.
type epoch struct {
	ledger.Checkpoint
	key ledger.Verifier
	// breakText says why the epoch began. It is empty for the first.
	breakText string
	prover    *ledger.Prover
	// neededSize is the size of the smallest tree that holds the epoch's events in the bundle.
	neededSize int64
}

// isDamage reports whether err means that the stored trail is wrong, and not just unreachable.
func isDamage(err error) bool {
	return errors.Is(err, ledger.ErrNotIncluded) || errors.Is(err, ledger.ErrBadTile) ||
		errors.Is(err, frames.ErrDamaged) || errors.Is(err, store.ErrNoDelivery) || errors.Is(err, segment.ErrDamaged)
}

// epochs returns the trail's epochs, oldest first. The manifest will vouch for each of them, so
// only the newest checkpoint is taken from the epoch table. Each earlier checkpoint, and its key,
// comes from the proven ledger_break event that follows it.
func (s Source) epochs(ctx context.Context) ([]*epoch, error) {
	head, err := s.Trail.Head(ctx)
	if err != nil {
		return nil, err
	}
	var epochs []*epoch
	key, note := s.Key, head.Note
	for {
		c, err := key.Open(note)
		if err != nil {
			return nil, fmt.Errorf("%w: a checkpoint is %w", ledger.ErrNotIncluded, err)
		}
		e := &epoch{Checkpoint: c, key: key, prover: ledger.NewProver(c, s.Trail.Tiles(ctx, c.Start))}
		epochs = slices.Insert(epochs, 0, e)
		if c.Start == 0 {
			return epochs, nil
		}
		b, err := s.breakOf(ctx, e)
		if isDamage(err) {
			// Old damage must not stand in the way of proving what came after it.
			e.breakText = fmt.Sprintf("The ledger_break at position %d is damaged, so nothing before it is proven.", c.Start)
			return epochs, nil
		}
		if err != nil {
			return nil, fmt.Errorf("the ledger_break at position %d: %w", c.Start, err)
		}
		e.breakText = words.Break(b.Summary())
		note = b.LastGood
		if note == "" {
			return epochs, nil
		}
		if previous, err := ledger.ParseVerifier(b.PreviousKey); err == nil {
			key = previous
		}
	}
}

// breakOf returns the ledger_break event with which an epoch begins, once its proof holds.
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

// epochOf returns the epoch that covers a position, or nil.
func epochOf(epochs []*epoch, position int64) *epoch {
	for _, e := range epochs {
		if e.Start <= position && position < e.End() {
			return e
		}
	}
	return nil
}

// prove returns the line of proofs/ for a record. The caller fills in where its bytes are.
func (e *epoch) prove(r search.Record) (*line, error) {
	p, err := e.prover.Prove(r.Event, r.Bytes, r.Seal)
	if err != nil {
		return nil, fmt.Errorf("position %d: %w", r.Position, err)
	}
	e.neededSize = max(e.neededSize, p.Index+1)
	return &line{Position: p.Position, Columns: p.Columns, Salt: p.Salt, DeliveryHash: p.DeliveryHash, Hashes: p.Hashes}, nil
}

// needsWitness reports whether an epoch has events in a bundle, or stands for an empty one.
func needsWitness(epochs []*epoch, i int, events int64) bool {
	return epochs[i].neededSize > 0 || events == 0 && i == len(epochs)-1
}

// pickCosignatures picks one cosignature of each witness. It takes the earliest that covers the
// epoch's events in the bundle, since that says most about their age. If none covers them all, it
// takes the one that covers most. The rows are in order of witness.
func (e *epoch) pickCosignatures(rows []store.Cosignature, tiles ledger.TileReader) ([]Cosignature, error) {
	var picked []ledger.Checkpoint
	var witness string
	for _, row := range rows {
		c, err := ledger.ParseCheckpoint(row.Note)
		if err != nil || c.Origin != e.Origin || c.Size > e.Size {
			continue
		}
		last := len(picked) - 1
		if last < 0 || row.Witness != witness {
			picked = append(picked, c)
			witness = row.Witness
		} else if picked[last].Size < min(e.neededSize, c.Size) {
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
