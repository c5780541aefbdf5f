package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/store"
)

// These are the keys of the advisory locks that WithRetentionLock and WithSealingLock take.
const (
	retentionLock = migrationLock + 1
	sealingLock   = migrationLock + 2
)

// partitioned lists the tables that have a partition for each month.
var partitioned = []string{"audit_event", "delivery", "segment_chunk"}

// DropMonth detaches concurrently. A plain DROP would wait for every reader, with ingest
// queued behind it.
func (backend) DropMonth(ctx context.Context, db *sql.DB, m event.Month) error {
	for _, parent := range partitioned {
		child := fmt.Sprint(parent, "_", int32(m))
		var pending bool
		err := db.QueryRowContext(ctx, "select inhdetachpending from pg_inherits where inhrelid = to_regclass($1)", child).Scan(&pending)
		if err == nil {
			how := "concurrently"
			if pending {
				// An earlier detach was interrupted.
				how = "finalize" //nolint:misspell // as SQL spells it
			}
			_, err = db.ExecContext(ctx, fmt.Sprintf("alter table %s detach partition %s %s", parent, child, how))
		}
		if err == nil || errors.Is(err, sql.ErrNoRows) {
			_, err = db.ExecContext(ctx, "drop table if exists "+child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b backend) WithRetentionLock(ctx context.Context, db *sql.DB, work func() error) error {
	if err := b.RequireOwner(ctx, db); err != nil {
		return err
	}
	return withLock(ctx, db, retentionLock, work)
}

func (backend) WithSealingLock(ctx context.Context, db *sql.DB, work func() error) error {
	return withLock(ctx, db, sealingLock, work)
}

func (backend) RequireOwner(ctx context.Context, db *sql.DB) error {
	var owner bool
	err := db.QueryRowContext(ctx, "select pg_has_role(relowner, 'usage') from pg_class where oid = 'audit_event'::regclass").Scan(&owner)
	if err == nil && !owner {
		return store.ErrNotOwner
	}
	return err
}

// withLock holds its lock in a transaction that touches no table.
func withLock(ctx context.Context, db *sql.DB, key int64, work func() error) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var locked bool
	err = tx.QueryRowContext(ctx, "select pg_try_advisory_xact_lock($1) from set_config('idle_in_transaction_session_timeout', '0', true)", key).Scan(&locked)
	if err != nil {
		return err
	}
	if !locked {
		return store.ErrBusy
	}
	// A simple statement lets go of the snapshot, which would hold back vacuum for hours.
	if _, err := tx.ExecContext(ctx, "set local jit = off"); err != nil {
		return err
	}
	return work()
}
