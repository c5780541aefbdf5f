package store

import (
	"cmp"
	"context"
	"time"

	"cairn/internal/ledger"
	"cairn/internal/store/rowindex"
)

// A Cosignature is a row of its table. Its signatures have not been checked.
type Cosignature struct {
	// Witness is the name and id of the witness's key.
	Witness string
	Epoch   int64
	// Day counts from 1970.
	Day  int64
	Note string
}

var cosignatureTable = table[Cosignature]{
	sideTable: sideTable{name: "cosignature", columns: "witness, epoch, day, note", primary: 3},
	fields:    func(c *Cosignature) []any { return []any{&c.Witness, &c.Epoch, &c.Day, &c.Note} },
	values:    func(c Cosignature) []any { return []any{c.Witness, c.Epoch, c.Day, c.Note} },
}

// Cosignatures lists all that are kept, each witness's oldest first.
func (c checkedRows) Cosignatures(ctx context.Context) ([]Cosignature, error) {
	return cosignatureTable.read(ctx, c, cosignatureTable.everyRow("witness, epoch, day"))
}

// LastCosignature returns a witness's newest, or fails with ErrNotFound.
func (c checkedRows) LastCosignature(ctx context.Context, w ledger.Witness) (Cosignature, error) {
	query := sqlQuery{cosignatureTable.selectAll() + " where witness = ? order by epoch, day", []any{w.String()}}
	kept, err := cosignatureTable.read(ctx, c, selection{[]sqlQuery{query}, []rowindex.Range{cosignatureTable.under(w.String())}})
	if err != nil || len(kept) == 0 {
		return Cosignature{}, cmp.Or(err, ErrNotFound)
	}
	return kept[len(kept)-1], nil
}

// PutCosignature keeps c in the place of the day's earlier one. Two instances may
// store theirs in either order, so the smaller tree never replaces the larger.
func (tx *Tx) PutCosignature(ctx context.Context, w ledger.Witness, c ledger.Cosignature) error {
	day := int64(tx.Now) / (24 * time.Hour).Microseconds()
	row := Cosignature{Witness: w.String(), Epoch: c.Start, Day: day, Note: c.Note}
	key := []any{row.Witness, row.Epoch, row.Day}
	query := sqlQuery{cosignatureTable.selectAll() + " where witness = ? and epoch = ? and day = ?", key}
	kept, err := cosignatureTable.read(ctx, tx.checkedRows, selection{[]sqlQuery{query}, []rowindex.Range{cosignatureTable.under(key...)}})
	if err != nil {
		return err
	}
	for _, today := range kept {
		earlier, err := w.Open(today.Note)
		if err == nil && earlier.Origin == c.Origin && earlier.Size >= c.Size {
			return nil
		}
	}
	return cosignatureTable.put(ctx, tx, []Cosignature{row})
}
