package postgres

import (
	"context"
	"database/sql"
	"fmt"

	"cairn/internal/store"
)

// Once its rows are pruned, a partition is mostly dead room. It is worth rewriting if it takes
// more than emptySize, and roomPerRow for each live row.
const (
	emptySize  = 256 << 10
	roomPerRow = 4 << 10
	// mostLiveRows bounds how long ingest waits for a rewrite.
	mostLiveRows = 200_000
)

const selectRowPartitions = `
	select c.relname, pg_total_relation_size(c.oid) from pg_inherits i join pg_class c on c.oid = i.inhrelid
	where i.inhparent in ('audit_event'::regclass, 'delivery'::regclass) and pg_total_relation_size(c.oid) > $1 order by 1`

// A partition is one month of audit_event or of delivery.
type partition struct {
	name string
	size int64
}

// Reclaim vacuums at once, because autovacuum comes round only each minute, in which a busy trail
// leaves a gigabyte behind. To give room back, it writes a partition's few live rows to a new file.
func (backend) Reclaim(ctx context.Context, db *sql.DB, how store.Reclaiming) error {
	partitions, err := rowPartitions(ctx, db)
	if err != nil {
		return err
	}
	for _, p := range partitions {
		if _, err := db.ExecContext(ctx, "vacuum (skip_locked, truncate false) "+quote(p.name)); err != nil {
			return err
		}
	}
	if how == store.Reuse {
		return nil
	}
	for _, p := range partitions {
		if how == store.Shrink {
			err = rewrite(ctx, db, p.name)
		} else {
			err = rewriteIfMostlyDead(ctx, db, p)
		}
		// A reader that is in the way only puts this off until the next time.
		if err != nil && !hasCode(err, lockNotAvailable) {
			return fmt.Errorf("rewriting %s: %w", p.name, err)
		}
	}
	return nil
}

// rewriteIfMostlyDead counts the live rows itself. PostgreSQL's estimate stays high after a
// vacuum, because it takes the empty pages that the vacuum skipped to be as full as they once were.
func rewriteIfMostlyDead(ctx context.Context, db *sql.DB, p partition) error {
	var rows int64
	err := db.QueryRowContext(ctx, fmt.Sprintf("select count(*) from (select from %s limit %d) live", quote(p.name), mostLiveRows+1)).Scan(&rows)
	if err != nil || rows > mostLiveRows || p.size <= emptySize+rows*roomPerRow {
		return err
	}
	return cluster(ctx, db, p.name)
}

func rowPartitions(ctx context.Context, db *sql.DB) (partitions []partition, err error) {
	rows, err := db.QueryContext(ctx, selectRowPartitions, emptySize)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var p partition
		if err := rows.Scan(&p.name, &p.size); err != nil {
			return nil, err
		}
		partitions = append(partitions, p)
	}
	return partitions, rows.Err()
}
