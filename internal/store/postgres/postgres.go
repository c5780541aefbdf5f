// Package postgres is the store's back end for production. Every lock and
// setting lasts one transaction and no statement is kept on the server, so it
// works through PgBouncer.
package postgres

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/pressly/goose/v3"

	"cairn/internal/store"
)

//go:embed migrations
var migrations embed.FS

var schema = store.Schema{Dialect: goose.DialectPostgres, Files: migrations}

func parse(url string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("%w; a database looks like postgres://USER@HOST/NAME", err)
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	config.RuntimeParams["timezone"] = "UTC"
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "cairn"
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	return config, nil
}

// OpenAppender opens the write side of a database that is up to date.
func OpenAppender(ctx context.Context, url string) (*store.Appender, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	db := openPool(config)
	if err := schema.Check(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &store.Appender{DB: db, Backend: backend{}}, nil
}

// OpenReader opens the read side without connecting, so that a server can start
// and take events while its replica is down.
func OpenReader(url string) (*store.Reader, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	// A search that nobody waits for is stopped on the server too.
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: time.Second}
	}
	db := openPool(config)
	db.SetMaxOpenConns(store.ReadConnections)
	db.SetMaxIdleConns(store.ReadConnections)
	// A name or an address may come to mean another server, and the old one may go on answering reads.
	db.SetConnMaxLifetime(5 * time.Minute)
	return store.NewReader(db, dialect{}), nil
}

func withDB(url string, use func(*sql.DB) error) error {
	config, err := parse(url)
	if err != nil {
		return err
	}
	db := openPool(config)
	return errors.Join(use(db), db.Close())
}

// Check fails unless the database answers and is up to date.
func Check(ctx context.Context, url string) error {
	return withDB(url, func(db *sql.DB) error { return schema.Check(ctx, db) })
}

// migrationLock is "cairn" in ASCII.
const migrationLock = 0x636169726e

// Migrate brings the database up to date as adminURL's role, then gives the
// roles of the other two URLs their rights, where they are other roles.
// Instances that start together take turns.
func Migrate(ctx context.Context, adminURL, writerURL, readerURL string) error {
	grants, err := grantsFor(adminURL, writerURL, readerURL)
	if err != nil {
		return err
	}
	return withDB(adminURL, func(db *sql.DB) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		var encoding string
		err = tx.QueryRowContext(ctx, "select current_setting('server_encoding') from pg_advisory_xact_lock($1)", migrationLock).Scan(&encoding)
		if err != nil {
			return err
		}
		if encoding != "UTF8" {
			return fmt.Errorf("the database's encoding is %s, which cannot hold every event; create it with ENCODING 'UTF8'", encoding)
		}
		if err := schema.Migrate(ctx, db); err != nil {
			return explainPrivilege(err)
		}
		for _, grant := range grants {
			if _, err := tx.ExecContext(ctx, grant); err != nil {
				return fmt.Errorf("%s: %w; `cairn roles` prints the SQL that creates the roles", grant, err)
			}
		}
		if len(grants) > 0 {
			if err := warnOfOpenSchema(ctx, tx, adminURL); err != nil {
				return err
			}
		}
		return tx.Commit()
	})
}

// The SQLSTATE codes that Cairn acts on.
const (
	insufficientPrivilege = "42501"
	lockNotAvailable      = "55P03"
)

func hasCode(err error, code string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == code
}

func explainPrivilege(err error) error {
	if hasCode(err, insufficientPrivilege) {
		return fmt.Errorf("%w; give the role that owns the tables with --admin-database, here or to `cairn migrate`", err)
	}
	return err
}
