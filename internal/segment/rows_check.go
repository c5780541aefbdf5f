package segment

// This file compares unsealed rows with the ledger before a search uses them. A segment needs no
// such step, because its chunks are checked against signed hashes as they are read.

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A rowVerdict names those of some rows that are not known to be sound.
type rowVerdict struct {
	// changed are not what the ledger signed.
	changed event.Ranges
	// unchecked could not be compared, because their bytes or the ledger's hashes are damaged.
	unchecked event.Ranges
}

func (v rowVerdict) allSound() bool { return len(v.changed) == 0 && len(v.unchecked) == 0 }

// checkRows compares some rows of one window with their leaves. It passes over a row that has
// matched its leaf before, and still has the same columns.
func (r *Reader) checkRows(ctx context.Context, rows []event.Event, state *custody.State) (verdict rowVerdict, err error) {
	if len(rows) == 0 {
		return verdict, nil
	}
	prints := r.printsOf(rows[0].Position, state.Last)
	var unknown []event.Event
	for i := range rows {
		if !prints.hasColumns(&rows[i]) {
			unknown = append(unknown, rows[i])
		}
	}
	if len(unknown) == 0 {
		return verdict, nil
	}

	leaves := make([]ledger.Hash, len(unknown))
	bytesPrints := make([]uint64, len(unknown))
	var hasher ledger.Hasher
	noKind := func(string) bool { return false }
	err = r.eachEventBytes(ctx, unknown, noKind, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		if damage == nil {
			leaves[i] = hasher.Leaf(&unknown[i], sha256.Sum256(bytes), d.Seal)
			bytesPrints[i] = printOfBytes(bytes)
		}
		return nil
	})
	if err != nil {
		return verdict, err
	}

	signed := signedLeaves{reader: r, ctx: ctx, state: state}
	redactions := state.RedactionsBetween(unknown[0].Position, unknown[len(unknown)-1].Position)
	for i := range unknown {
		position := unknown[i].Position
		want, err := signed.at(position)
		if err != nil {
			return verdict, err
		}
		if redaction := redactions[position]; redaction != nil {
			want = redaction.Leaf
		}
		switch {
		case want == ledger.Hash{} || leaves[i] == ledger.Hash{}:
			verdict.unchecked.Add(position, position)
		case want != leaves[i]:
			verdict.changed.Add(position, position)
		default:
			prints.add(&unknown[i], bytesPrints[i])
		}
	}
	return verdict, nil
}

// signedLeaves reads the leaves that the trail's key vouches for, in order of position.
type signedLeaves struct {
	reader *Reader
	ctx    context.Context
	state  *custody.State
	// checkpoint and the leaves under it answer for the positions before end.
	checkpoint ledger.Checkpoint
	leaves     *ledger.Leaves
	end        int64
}

// at returns the leaf at a position, or zero if nothing vouches for one.
func (s *signedLeaves) at(position int64) (leaf ledger.Hash, err error) {
	if position >= s.end {
		s.checkpoint, err = s.checkpointOf(position)
		if err != nil {
			return leaf, err
		}
		s.leaves, err = ledger.OpenLeaves(s.checkpoint, s.reader.Tiles(s.ctx, s.checkpoint.Start))
		if err != nil {
			return leaf, err
		}
		s.end = s.checkpoint.End()
		if position >= s.end {
			s.end = ledger.MaxPosition // The ledger is damaged, and looking again for each row would not help.
		}
	}
	leaf, signed, err := s.leaves.At(position - s.checkpoint.Start)
	if !signed {
		return ledger.Hash{}, err
	}
	return leaf, err
}

// checkpointOf starts at the signed head, and follows the breaks back to the epoch of a position.
// It returns the zero Checkpoint if it cannot get there.
func (s *signedLeaves) checkpointOf(position int64) (ledger.Checkpoint, error) {
	c, err := s.reader.SignedHead(s.ctx)
	for err == nil && c.Start > position {
		var opening ledger.Break
		opening, err = s.openingBreak(c)
		before, parseErr := ledger.ParseCheckpoint(opening.LastGood)
		if parseErr != nil || before.Start >= c.Start {
			return ledger.Checkpoint{}, err
		}
		c = before
	}
	return c, err
}

// openingBreak returns the break that began c's epoch, or the zero Break if c does not vouch for one.
func (s *signedLeaves) openingBreak(c ledger.Checkpoint) (opening ledger.Break, err error) {
	// Retention restates each break, since the break's own month may leave.
	if i := slices.IndexFunc(s.state.Breaks, func(b ledger.Break) bool { return b.Start == c.Start }); i >= 0 {
		return s.state.Breaks[i], nil
	}
	rows, err := s.reader.RowsAt(s.ctx, []int64{c.Start})
	if err != nil {
		return opening, err
	}
	err = s.reader.EachRowBytes(s.ctx, rows, func(i int, bytes []byte, d *store.Delivery, _ error) error {
		_, err := ledger.ProveInclusion(c, s.reader.Tiles(s.ctx, c.Start), &rows[i], bytes, d.Seal)
		if err != nil {
			return err
		}
		return json.Unmarshal(bytes, &opening)
	})
	if errors.Is(err, ledger.ErrNotIncluded) || errors.Is(err, ledger.ErrBadTile) {
		return ledger.Break{}, nil
	}
	return opening, err
}
