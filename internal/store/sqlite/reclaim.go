package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"cairn/internal/store"
)

// pagesPerStep is how many free pages one transaction gives back.
const pagesPerStep = 4096

// Reclaim has nothing to do for store.Reuse, since SQLite reuses free pages by itself. A file
// that format 1 made can give room back only once it has been rebuilt.
func (b backend) Reclaim(ctx context.Context, db *sql.DB, how store.Reclaiming) error {
	var err error
	switch how {
	case store.Reuse:
		return nil
	case store.GiveBack:
		err = b.releaseFreePages(ctx, db)
	case store.Shrink:
		err = b.vacuum(ctx, db)
	}
	if err != nil {
		return err
	}
	// The file shrinks when the log is copied into it. If a reader is in the way, that happens later.
	return b.inTurn(ctx, db, func(conn *sql.Conn) error {
		_, err := checkpoint(context.WithoutCancel(ctx), conn)
		return err
	})
}

func (b backend) releaseFreePages(ctx context.Context, db *sql.DB) error {
	var free int
	err := db.QueryRowContext(ctx, "select freelist_count from pragma_freelist_count, pragma_auto_vacuum where auto_vacuum <> 0").Scan(&free)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	for ; free > 0 && err == nil; free -= pagesPerStep {
		err = b.inTurn(ctx, db, func(conn *sql.Conn) error {
			// The pragma frees one page for each row that is read from it.
			rows, err := conn.QueryContext(ctx, fmt.Sprintf("pragma incremental_vacuum(%d)", pagesPerStep))
			if err != nil {
				return err
			}
			defer rows.Close()
			for rows.Next() {
				continue
			}
			return rows.Err()
		})
	}
	return err
}
