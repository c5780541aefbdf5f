package store

import (
	"context"
	"errors"

	"cairn/internal/ledger"
)

// An Epoch is a row of the epoch table. Nothing about it has been checked.
type Epoch struct {
	Start int64
	Note  string
}

// A Head is what the database says about its newest state, at one instant.
type Head struct {
	// Epoch is the newest. Its Note is empty if there is none.
	Epoch
	// End is one past the highest position that an event or a delivery holds.
	End int64
	// KeyHint is the verifier key that last signed. It tells a wrong key from a
	// bad signature, and is never trusted to verify anything.
	KeyHint string
}

// Empty reports whether the database holds no trail at all.
func (h Head) Empty() bool { return h.Note == "" && h.End == 0 }

// Head reads the head.
func (s session) Head(ctx context.Context) (h Head, err error) {
	var lastEvent, lastDelivery int64
	err = s.one(ctx, `
		select coalesce(e.first_position, 0), coalesce(e.checkpoint, ''), t.key_hint,
			coalesce((select max(position) from audit_event), -1), coalesce((select max(position) from delivery), -1)
		from trail t left join epoch e on e.first_position = (select max(first_position) from epoch)`,
		nil, &h.Start, &h.Note, &h.KeyHint, &lastEvent, &lastDelivery)
	h.End = min(max(lastEvent, lastDelivery, -1), ledger.MaxPosition) + 1
	return h, err
}

// Epochs lists every epoch, oldest first.
func (s session) Epochs(ctx context.Context) ([]Epoch, error) {
	return list(ctx, s, func(e *Epoch) []any { return []any{&e.Start, &e.Note} },
		"select first_position, checkpoint from epoch order by first_position")
}

// Tiles reads the tiles of the epoch that begins at start.
func (s session) Tiles(ctx context.Context, start int64) ledger.TileReader {
	return func(id ledger.TileID) (hashes []byte, err error) {
		err = s.one(ctx, "select hashes from tile where epoch = ? and level = ? and number = ?",
			[]any{start, id.Level, id.Number}, &hashes)
		if errors.Is(err, ErrNotFound) {
			err = nil
		}
		return hashes, err
	}
}

// PutCheckpoint stores tiles of c's epoch, and makes c that epoch's checkpoint.
func (tx *Tx) PutCheckpoint(ctx context.Context, c ledger.Checkpoint, tiles []ledger.Tile) error {
	err := upsert(ctx, tx.session, "tile", "epoch, level, number, hashes", 3, tiles, func(t ledger.Tile) []any {
		return []any{c.Start, t.Level, t.Number, t.Hashes}
	})
	if err != nil {
		return err
	}
	return upsert(ctx, tx.session, "epoch", "first_position, checkpoint", 1, []ledger.Checkpoint{c}, func(c ledger.Checkpoint) []any {
		return []any{c.Start, c.Note}
	})
}

// PutKeyHint records which key signs from now on.
func (tx *Tx) PutKeyHint(ctx context.Context, key ledger.Verifier) error {
	return tx.exec(ctx, "update trail set key_hint = ?", key.String())
}

// Head reads the head through the write side, without the lock.
func (a *Appender) Head(ctx context.Context) (Head, error) { return session{a.Backend, a.DB}.Head(ctx) }
