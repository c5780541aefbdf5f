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

func (b backend) Alone(_ context.Context, _ *sql.DB, work func() error) error {
	lock := flock.New(strings.TrimSuffix(b.turn.Path(), ".turn")+".months", flock.SetPermissions(0o600))
	if ours, err := lock.TryLock(); err != nil {
		return err
	} else if !ours {
		return store.ErrBusy
	}
	defer lock.Close()
	return work()
}

// Scrub relies on the write side having one connection. A long reader can keep the log
// from being emptied; what it holds is then overwritten as the trail grows.
func (backend) Scrub(ctx context.Context, db *sql.DB, erase func() error) error {
	if _, err := db.ExecContext(ctx, "pragma secure_delete = on"); err != nil {
		return err
	}
	if err := erase(); err != nil {
		return err
	}
	// New events wait for this, so it must not wait long itself.
	_, err := db.ExecContext(ctx, "pragma busy_timeout = 1000; pragma wal_checkpoint(truncate); pragma busy_timeout = 5000")
	return err
}
