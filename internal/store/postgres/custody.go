package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/store"
)

// retentionLock is the key of the advisory lock that WithRetentionLock takes.
const retentionLock = migrationLock + 1

// DropMonth detaches concurrently. A plain DROP would wait for every reader, with ingest
// queued behind it.
func (backend) DropMonth(ctx context.Context, db *sql.DB, m event.Month) error {
	for _, parent := range []string{"audit_event", "delivery"} {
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

// WithRetentionLock holds its lock in a transaction that touches no table.
func (backend) WithRetentionLock(ctx context.Context, db *sql.DB, work func() error) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var owner, locked bool
	err = tx.QueryRowContext(ctx, `
		select pg_has_role(relowner, 'usage'), pg_try_advisory_xact_lock($1)
		from pg_class, set_config('idle_in_transaction_session_timeout', '0', true) where oid = 'audit_event'::regclass`,
		retentionLock).Scan(&owner, &locked)
	switch {
	case err != nil:
		return err
	case !owner:
		return errors.New("this role may not change or remove events; give the one that owns the tables with --admin-database")
	case !locked:
		return store.ErrBusy
	}
	// A simple statement lets go of the snapshot, which would hold back vacuum for hours.
	if _, err := tx.ExecContext(ctx, "set local jit = off"); err != nil {
		return err
	}
	return work()
}
