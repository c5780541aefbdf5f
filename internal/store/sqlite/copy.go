package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"cairn/internal/store"
	"cairn/internal/sys/files"
)

// Tables lists the tables that hold a trail, in either back end. It reads them from the
// migrations, so that a new one cannot be left out of a copy.
func Tables(ctx context.Context) (tables []string, err error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	if err := schema.Migrate(ctx, db); err != nil {
		return nil, err
	}
	rows, err := db.QueryContext(ctx, "select name from sqlite_schema where type = 'table' and name not in ('schema_version', 'sqlite_sequence') and name not glob 'scratch_*'")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var table string
		if err := rows.Scan(&table); err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, rows.Err()
}

// Create makes a database that appears at path only once fill has succeeded. It fails with
// store.ErrHasTrail if there is one.
func Create(ctx context.Context, path string, fill func(*store.Appender) error) error {
	// A server that starts meanwhile waits for this lock.
	unlock, err := files.Lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	// SQLite would apply an old log to the new file.
	for _, name := range []string{path, path + "-wal", path + "-journal"} {
		if _, err := os.Lstat(name); err == nil {
			return fmt.Errorf("%w, in %s", store.ErrHasTrail, name)
		}
	}
	partial := path + ".partial"
	remove := func() {
		for _, suffix := range []string{"", "-wal", "-shm", "-journal", ".lock", ".turn"} {
			_ = os.Remove(partial + suffix)
		}
	}
	remove()
	defer remove()
	appender, err := OpenAppender(ctx, partial)
	if err != nil {
		return err
	}
	// With no log, the rows are written once, and the result is one file that can be read
	// where nothing can be written. A server turns the log on again.
	if _, err = appender.DB.ExecContext(ctx, "pragma journal_mode = delete"); err == nil {
		err = fill(appender)
	}
	if err := errors.Join(err, appender.Close()); err != nil {
		return err
	}
	return files.Rename(partial, path)
}
