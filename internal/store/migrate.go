package store

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// A Schema is one back end's embedded migrations.
type Schema struct {
	Dialect goose.Dialect
	// Files holds them in a folder named migrations.
	Files fs.FS
}

const versionTable = "schema_version"

const oldSchema = "the database's tables are absent or from an older Cairn"

func (s Schema) provider(db *sql.DB) (*goose.Provider, error) {
	files, err := fs.Sub(s.Files, "migrations")
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(s.Dialect, db, files, goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
}

// Migrate brings db up to date. The caller holds a lock that keeps other
// processes from doing the same.
func (s Schema) Migrate(ctx context.Context, db *sql.DB) error {
	p, err := s.provider(db)
	if err != nil {
		return err
	}
	if _, err := p.Up(ctx); err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	return s.Check(ctx, db)
}

// Check fails unless db has exactly this version's tables. It only reads.
func (s Schema) Check(ctx context.Context, db *sql.DB) error {
	p, err := s.provider(db)
	if err != nil {
		return err
	}
	if err := db.PingContext(ctx); err != nil {
		return err
	}
	var have int64
	if err := db.QueryRowContext(ctx, "select max(version_id) from "+versionTable).Scan(&have); err != nil {
		return fmt.Errorf("%s (%w); check that it is the right database, or run `cairn migrate`", oldSchema, err)
	}
	sources := p.ListSources()
	switch want := sources[len(sources)-1].Version; {
	case have < want:
		return fmt.Errorf("%s; run `cairn migrate`", oldSchema)
	case have > want:
		return fmt.Errorf("the database is at schema version %d, and this Cairn knows only %d; use the newer Cairn", have, want)
	}
	return nil
}
