package store

import (
	"context"
	"time"

	"cairn/internal/ledger"
)

// A Cosignature is a row of its table. Nothing about it has been checked.
type Cosignature struct {
	// Witness is the name and id of the witness's key.
	Witness string
	Epoch   int64
	Note    string
}

func cosignatureFields(c *Cosignature) []any { return []any{&c.Witness, &c.Epoch, &c.Note} }

// Cosignatures lists all that are kept, each witness's oldest first.
func (s session) Cosignatures(ctx context.Context) ([]Cosignature, error) {
	return list(ctx, s, cosignatureFields, "select witness, epoch, note from cosignature order by witness, epoch, day")
}

// LastCosignature returns a witness's newest, or fails with ErrNotFound.
func (s session) LastCosignature(ctx context.Context, w ledger.Witness) (c Cosignature, err error) {
	err = s.one(ctx, "select witness, epoch, note from cosignature where witness = ? order by epoch desc, day desc limit 1",
		[]any{w.String()}, cosignatureFields(&c)...)
	return c, err
}

// PutCosignature keeps c in the place of the day's earlier one. Two instances may
// store theirs in either order, so the smaller tree never replaces the larger.
func (tx *Tx) PutCosignature(ctx context.Context, w ledger.Witness, c ledger.Cosignature) error {
	key := []any{w.String(), c.Start, int64(tx.Now) / (24 * time.Hour).Microseconds()}
	kept, err := list(ctx, tx.session, func(note *string) []any { return []any{note} },
		"select note from cosignature where witness = ? and epoch = ? and day = ?", key...)
	if err != nil {
		return err
	}
	for _, note := range kept {
		if earlier, err := w.Open(note); err == nil && earlier.Origin == c.Origin && earlier.Size >= c.Size {
			return nil
		}
	}
	return upsert(ctx, tx.session, "cosignature", "witness, epoch, day, note", 3, []string{c.Note}, func(note string) []any { return append(key, note) })
}
