package postgres

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"cairn/internal/event"
)

// begin leaves a stronger synchronous_commit, remote_apply, as it is. The lock
// timeout sets how long a holder must stand still before it counts as stalled. The planner's
// statistics never fit tables that are filled and pruned by turns, so it is told to use the indexes.
const begin = `
	begin isolation level read committed;
	set local lock_timeout = '2s';
	set local jit = off;
	set local enable_seqscan = off;
	select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') <> 'remote_apply'`

// takeLock adds the row if it is absent, so that deleting it stops nothing.
const takeLock = `
	insert into scratch_lock values (1, clock_timestamp())
	on conflict (only_row) do update set taken_at = clock_timestamp() returning taken_at`

// Lock takes a row lock rather than an advisory one, which any role, even the
// reader, could hold against ingest.
func (backend) Lock(ctx context.Context, conn *sql.Conn) (event.Time, error) {
	var address string
	err := withPgx(conn, func(c *pgx.Conn) error {
		address = addressOf(c)
		return nil
	})
	if err != nil {
		return 0, err
	}
	now, err := awaitLock(ctx, conn)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		// The holder may be a commit that waits for a standby which has been promoted.
		avoid(address)
		return 0, errLockHeld
	}
	return now, err
}

var errLockHeld = errors.New("another session keeps it; if that is a commit, check PostgreSQL's disk, and any synchronous standby")

func awaitLock(ctx context.Context, conn *sql.Conn) (event.Time, error) {
	var before holder
	for {
		if _, err := conn.ExecContext(ctx, begin); err != nil {
			return 0, err
		}
		var now time.Time
		err := conn.QueryRowContext(ctx, takeLock).Scan(&now)
		if !hasCode(err, lockNotAvailable) {
			return event.At(now), err
		}
		if _, err := conn.ExecContext(ctx, "rollback"); err != nil {
			return 0, err
		}
		before, err = endIfStalled(ctx, conn, before)
		if err != nil {
			return 0, err
		}
	}
}

// A holder is the session that has the lock and is waiting for its client.
// progress joins the values that would change if that client were still working.
type holder struct {
	pid      int32
	progress string
}

const selectHolder = `
	select a.pid, concat_ws(' ', a.backend_xid, a.state_change, c.bytes_processed)
	from pg_stat_activity a left join pg_stat_progress_copy c using (pid)
	where a.backend_xid = (select xmax from scratch_lock) and a.wait_event_type = 'Client'`

// endIfStalled terminates the holder if it has not moved since it was seen
// before. An instance frozen inside COPY outlives every server timeout. Its
// transaction rolls back, and it has acknowledged nothing.
func endIfStalled(ctx context.Context, conn *sql.Conn, before holder) (now holder, err error) {
	err = conn.QueryRowContext(ctx, selectHolder).Scan(&now.pid, &now.progress)
	if errors.Is(err, sql.ErrNoRows) {
		return holder{}, nil
	}
	if err != nil || now != before {
		return now, err
	}
	slog.Warn("ending a stalled session that holds the ledger lock", "pid", now.pid)
	_, err = conn.ExecContext(ctx, "select pg_terminate_backend($1)", now.pid)
	return holder{}, err
}
