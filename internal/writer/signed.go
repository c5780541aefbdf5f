package writer

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A signedEpoch is a checkpoint that is known to be the trail's, and the leaves under it.
type signedEpoch struct {
	ledger.Checkpoint
	leaves *ledger.Leaves
}

// eachSigned visits those of the stored rows that the ledger vouches for, in their order. It
// gives the bytes of Cairn's own events only. A row that a redaction left counts if a signed
// event says that it is that row.
func (r *round) eachSigned(rows []event.Event, visit func(e *event.Event, ownBytes []byte)) error {
	hashes, ownBytes := make([]ledger.Hash, len(rows)), make([][]byte, len(rows))
	var hasher ledger.Hasher
	err := r.tx.EachRowBytes(r.ctx, rows, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		if damage == nil {
			hashes[i] = hasher.Leaf(&rows[i], sha256.Sum256(bytes), d.Seal)
		}
		if rows[i].Source == event.Own {
			ownBytes[i] = slices.Clone(bytes)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := range rows {
		want, err := r.signedLeaf(&rows[i])
		if err != nil {
			return err
		}
		if want == hashes[i] && want != (ledger.Hash{}) {
			visit(&rows[i], ownBytes[i])
		}
	}
	return nil
}

// signedLeaf returns the hash that e must have, or zero if nothing vouches for its position.
func (r *round) signedLeaf(e *event.Event) (ledger.Hash, error) {
	if e.IsRedacted() {
		err := r.loadRedactedLeaves()
		return r.redactedLeaves[e.Position], err
	}
	epoch, err := r.epochOf(e.Position)
	if epoch == nil {
		return ledger.Hash{}, err
	}
	hash, signed, err := epoch.leaves.At(e.Position - epoch.Start)
	if !signed {
		return ledger.Hash{}, err
	}
	return hash, err
}

// epochOf returns the epoch that covers position, or nil. It starts at the head and follows
// the breaks back. Each break is checked against the epoch that it starts, so this needs no
// earlier key.
func (r *round) epochOf(position int64) (*signedEpoch, error) {
	for i := 0; i < len(r.epochs) || r.olderEpoch.Note != ""; i++ {
		if i == len(r.epochs) {
			if err := r.openOlderEpoch(); err != nil {
				return nil, err
			}
		}
		if epoch := r.epochs[i]; position >= epoch.Start {
			return epoch, nil
		}
	}
	return nil, nil
}

// openOlderEpoch adds r.olderEpoch to r.epochs, and finds the one before it.
func (r *round) openOlderEpoch() error {
	c := r.olderEpoch
	leaves, err := ledger.OpenLeaves(c, r.tx.Tiles(r.ctx, c.Start))
	if err != nil {
		return err
	}
	r.epochs, r.olderEpoch = append(r.epochs, &signedEpoch{c, leaves}), ledger.Checkpoint{}
	if c.Start == 0 {
		return nil
	}
	first, err := r.tx.Row(r.ctx, c.Start)
	if errors.Is(err, store.ErrNotFound) {
		return nil // Retention has taken the break, with the months before it.
	} else if err != nil {
		return err
	}
	return r.eachSigned([]event.Event{*first}, func(_ *event.Event, bytes []byte) {
		var b ledger.Break
		if json.Unmarshal(bytes, &b) == nil {
			r.olderEpoch, _ = ledger.ParseCheckpoint(b.LastGood)
		}
	})
}

// loadRedactedLeaves reads, once a round, the hash that each signed redaction gave its row.
func (r *round) loadRedactedLeaves() error {
	if r.redactedLeaves != nil {
		return nil
	}
	r.redactedLeaves = map[int64]ledger.Hash{}
	events, err := r.tx.CustodyEvents(r.ctx, 0)
	if err != nil {
		return err
	}
	var state custody.State
	err = r.eachSigned(events, func(e *event.Event, bytes []byte) { state.Apply(e.Type, bytes) })
	for _, redaction := range state.Redactions {
		r.redactedLeaves[redaction.Position] = redaction.Leaf
	}
	return err
}
