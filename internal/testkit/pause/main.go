// Pause makes the stopped trail in a data folder look as if its last tick had been an hour ago.
// The browser tests use it to get an outage, since an edit of the row would be damage.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"time"

	"cairn/internal/store"
	"cairn/internal/trail"
	"cairn/internal/writer"
)

func main() {
	ctx := context.Background()
	w, err := trail.Location{Data: os.Args[1]}.OpenWriter(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	err = w.Amend(ctx, func(ctx context.Context, tx *store.Tx, _ writer.Moment) error {
		row, err := tx.TrailRow(ctx)
		if err != nil {
			return err
		}
		row.Clock.TickedAt = row.Clock.TickedAt.Add(-time.Hour)
		return tx.PutTrailRow(ctx, row)
	})
	if err := errors.Join(err, w.Close()); err != nil {
		log.Fatal(err)
	}
}
