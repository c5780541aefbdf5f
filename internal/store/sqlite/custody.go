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

func (b backend) WithRetentionLock(_ context.Context, _ *sql.DB, work func() error) error {
	lock := flock.New(strings.TrimSuffix(b.turn.Path(), ".turn")+".months", flock.SetPermissions(0o600))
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
