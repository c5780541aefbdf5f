package sqlite

import (
	"context"
	"database/sql"
	"os"
)

// largeLog is twice the size to which SQLite cuts its write-ahead log when it starts it again.
const largeLog = 128 << 20

// A logLimit keeps the write-ahead log from growing. SQLite starts the log again only at a moment
// when nobody reads from it, and overlapping readers never leave such a moment.
type logLimit struct {
	path string
	// tryAt is the size at which the writer next waits for the readers.
	tryAt int64
}

// keep empties a log that has grown large. If one long read is in the way, it tries again only once
// the log has grown further, since ingest waits for each try.
func (l *logLimit) keep(ctx context.Context, conn *sql.Conn) error {
	info, err := os.Stat(l.path)
	if err != nil || info.Size() < largeLog {
		l.tryAt = largeLog
		return nil //nolint:nilerr // There is no log until the first write.
	}
	if info.Size() < l.tryAt {
		return nil
	}
	l.tryAt = info.Size() + largeLog/4
	_, err = checkpoint(context.WithoutCancel(ctx), conn)
	return err
}
