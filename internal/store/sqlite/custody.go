package sqlite

import (
	"context"
	"database/sql"
	"strings"

	"github.com/gofrs/flock"

	"cairn/internal/event"
	"cairn/internal/store"
)

func (backend) DropMonth(context.Context, *sql.DB, event.Month) error { return nil }

func (backend) RequireOwner(context.Context, *sql.DB) error { return nil }

func (b backend) WithRetentionLock(_ context.Context, _ *sql.DB, work func() error) error {
	return b.withFileLock(".months", work)
}

func (b backend) WithSealingLock(_ context.Context, _ *sql.DB, work func() error) error {
	return b.withFileLock(".sealing", work)
}

// withFileLock locks the file beside the database that has that suffix, or fails with store.ErrBusy.
func (b backend) withFileLock(suffix string, work func() error) error {
	lock := flock.New(strings.TrimSuffix(b.turn.Path(), ".turn")+suffix, flock.SetPermissions(0o600))
	locked, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return store.ErrBusy
	}
	defer lock.Close()
	return work()
}
