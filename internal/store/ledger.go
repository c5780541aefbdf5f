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
	// statement is the page of the row index that signs its head, or is empty.
	statement string
}

// Empty reports whether the database holds no trail at all.
func (h Head) Empty() bool { return h.Note == "" && h.End == 0 }

// Head reads the head.
func (s session) Head(ctx context.Context) (h Head, err error) {
	var lastEvent, lastDelivery int64
	err = s.one(ctx, `
		select coalesce((select max(first_position) from epoch), 0),
			coalesce((select checkpoint from epoch order by first_position desc limit 1), ''),
			coalesce((select key_hint from trail), ''), coalesce((select content from row_index where page = 0), ''),
			coalesce((select max(position) from audit_event), -1), coalesce((select max(position) from delivery), -1)`,
		nil, &h.Start, &h.Note, &h.KeyHint, &h.statement, &lastEvent, &lastDelivery)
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

// A TileCount sums up the stored tiles of one level of an epoch.
type TileCount struct {
	Epoch, Level int64
	// First and Last are the lowest and the highest number, and Bytes the length of all their hashes.
	Tiles, First, Last, Bytes int64
}

func (s session) countTiles(ctx context.Context) ([]TileCount, error) {
	return list(ctx, s, func(c *TileCount) []any { return []any{&c.Epoch, &c.Level, &c.Tiles, &c.First, &c.Last, &c.Bytes} },
		"select epoch, level, count(*), min(number), max(number), sum(length(hashes)) from tile group by epoch, level order by epoch, level")
}

// Head reads the head through the write side, without the lock.
func (a *Appender) Head(ctx context.Context) (Head, error) { return session{a.Backend, a.DB}.Head(ctx) }
