package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"cairn/internal/store"
	"cairn/internal/sys/retry"
)

const (
	// scrubPatience is how long a scrub waits for old transactions, and for each table's lock.
	scrubPatience = 30 * time.Second
	// quickRewrite is the size, with its indexes, of the largest table that is rewritten unasked.
	// Ingest waits for a rewrite, and this much takes a few seconds.
	quickRewrite = 256 << 20
)

// Scrub writes each table that was changed to a new file. A plain VACUUM would only mark the
// room of old rows as free, and leave their bytes in it.
func (backend) Scrub(ctx context.Context, db *sql.DB, erase func() (store.Erased, error)) error {
	erased, err := erase()
	if err != nil {
		return explainPrivilege(err)
	}
	if err := scrub(ctx, db, erased, quickRewrite); err != nil {
		return fmt.Errorf("%w: %w", store.ErrUnscrubbed, explainPrivilege(err))
	}
	return nil
}

func scrub(ctx context.Context, db *sql.DB, erased store.Erased, largest int64) error {
	if err := outliveOldTransactions(ctx, db); err != nil {
		return err
	}
	tables := []string{"finding", "checker_state"}
	for _, m := range erased.Months {
		// A month from format 1 has no partition for segments until it is sealed.
		if _, err := db.ExecContext(ctx, "select make_month($1)", int32(m)); err != nil {
			return err
		}
		for _, parent := range partitioned {
			tables = append(tables, fmt.Sprint(parent, "_", int32(m)))
		}
	}
	var large []string
	for _, table := range tables {
		var size int64
		err := db.QueryRowContext(ctx, "select pg_total_relation_size($1::regclass)", table).Scan(&size)
		if err != nil {
			return err
		}
		if size > largest && !erased.AnySize {
			large = append(large, table)
			err = tidy(ctx, db, table)
		} else {
			err = rewrite(ctx, db, table)
		}
		if err != nil {
			return fmt.Errorf("rewriting %s: %w", table, err)
		}
	}
	if err := resample(ctx, db, tables); err != nil {
		return err
	}
	if len(large) > 0 {
		return fmt.Errorf("a table over %d MiB (%s) is rewritten only with --any-size, since ingest must wait for that",
			largest>>20, strings.Join(large, ", "))
	}
	return nil
}

// anyOlder asks whether anything may still need rows as they were before the transaction $1.
// Standbys have no datname.
const anyOlder = `
	select pg_snapshot_xmin(pg_current_snapshot()) <= $1::text::xid8
		or exists (select from pg_stat_activity where coalesce(datname, current_database()) = current_database()
			and age(backend_xmin) >= age($1::text::xid8::xid))
		or exists (select from pg_replication_slots where age(xmin) >= age($1::text::xid8::xid))`

// outliveOldTransactions waits because a rewrite copies every old row that anyone could still see.
func outliveOldTransactions(ctx context.Context, db *sql.DB) error {
	var now string
	if err := db.QueryRowContext(ctx, "select pg_current_xact_id()::text").Scan(&now); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, scrubPatience)
	defer cancel()
	return retry.Every(100*time.Millisecond).Do(waiting, func() error {
		var older bool
		err := db.QueryRowContext(ctx, anyOlder, now).Scan(&older)
		if err != nil || !older {
			return retry.Final(err)
		}
		return errors.New("a long transaction, a standby or a replication slot still needs the old rows")
	})
}

// rewrite tries again while a reader has the table. Ingest queues behind each try, so it rests between them.
func rewrite(ctx context.Context, db *sql.DB, table string) error {
	waiting, cancel := context.WithTimeout(ctx, scrubPatience)
	defer cancel()
	return retry.Every(2*time.Second).Do(waiting, func() error {
		err := cluster(ctx, db, table)
		if hasCode(err, lockNotAvailable) {
			return errors.New("a long read keeps it in use")
		}
		return retry.Final(err)
	})
}

// cluster does what VACUUM FULL does, but inside a transaction, where the wait for the lock can
// be bounded even through PgBouncer. That bound is just over the second after which autovacuum
// gives way. It goes by the index, so that dead room is not read.
func cluster(ctx context.Context, db *sql.DB, table string) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var index string
	err = tx.QueryRowContext(ctx, `
		select relname from pg_index join pg_class on pg_class.oid = indexrelid
		where indrelid = $1::regclass and indpred is null and indisvalid order by indexrelid limit 1`, table).Scan(&index)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, fmt.Sprintf(`
		set local lock_timeout = '1500ms'; set local statement_timeout = 0; set local enable_seqscan = off;
		cluster %[1]s using %[2]s; alter table %[1]s set without cluster`, table, quote(index)))
	if err != nil {
		return err
	}
	return tx.Commit()
}

// tidy does what can be done beside ingest: it makes the indexes anew, and frees the old rows'
// room, so that they can be overwritten.
func tidy(ctx context.Context, db *sql.DB, table string) error {
	if _, err := db.ExecContext(ctx, "vacuum "+table); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, "reindex table concurrently "+table)
	return err
}

// resample replaces the planner's statistics, which hold samples of each column's values.
func resample(ctx context.Context, db *sql.DB, tables []string) error {
	for _, parent := range partitioned {
		var sampled bool
		err := db.QueryRowContext(ctx, "select exists (select from pg_stats where schemaname = current_schema() and tablename = $1)", parent).Scan(&sampled)
		if err != nil {
			return err
		}
		if sampled {
			tables = append(tables, parent)
		}
	}
	_, err := db.ExecContext(ctx, "analyse "+strings.Join(tables, ", "))
	return err
}
