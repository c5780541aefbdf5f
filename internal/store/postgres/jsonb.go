package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
)

// psqlIndexes serve people who query audit_event themselves. Cairn does not use them.
const psqlIndexes = `
	create index if not exists audit_event_occurred on audit_event (occurred_at) with (fillfactor = 100);
	create index if not exists audit_event_sender on audit_event (hashtext(sender), occurred_at) with (fillfactor = 100);
	create index if not exists audit_event_actor on audit_event (hashtext(actor), occurred_at) with (fillfactor = 100);
	create index if not exists audit_event_auid on audit_event (auid, occurred_at) with (fillfactor = 100)`

// IndexForPsql creates the indexes of a trail that is served with --jsonb, if it lacks them.
func IndexForPsql(ctx context.Context, adminURL string) error {
	return withDB(adminURL, func(db *sql.DB) error {
		var indexed bool
		err := db.QueryRowContext(ctx, "select to_regclass('audit_event_auid') is not null").Scan(&indexed)
		if err != nil || indexed {
			return err
		}
		_, err = db.ExecContext(ctx, fmt.Sprintf("select pg_advisory_xact_lock(%d); %s", migrationLock, psqlIndexes))
		if hasCode(err, insufficientPrivilege) {
			slog.Warn("queries in psql lack their indexes; run `cairn migrate --jsonb` with --admin-database")
			return nil
		}
		return err
	})
}
