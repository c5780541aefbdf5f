// Package trail opens a trail from where its parts are: the database, the key
// and the pin.
package trail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/ledger"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/datadir"
	"cairn/internal/store/postgres"
	"cairn/internal/store/sqlite"
	"cairn/internal/writer"
)

// A Location says where a trail is. Only Data is needed.
type Location struct {
	Data string
	// Database is a PostgreSQL URL; empty means SQLite in Data. The other two
	// default to it.
	Database, ReadDatabase, AdminDatabase string
	KeyFile, PinFile                      string
	JSONB                                 bool
}

// KeyPath is where the signing key is.
func (l Location) KeyPath() string { return cmp.Or(l.KeyFile, filepath.Join(l.Data, datadir.KeyName)) }

// Pin is where the pin is.
func (l Location) Pin() datadir.Pin {
	return datadir.Pin(cmp.Or(l.PinFile, filepath.Join(l.Data, datadir.PinName)))
}

// SQLitePath is where the database is, unless it is PostgreSQL.
func (l Location) SQLitePath() string { return filepath.Join(l.Data, datadir.DatabaseName) }

func (l Location) readURL() string { return cmp.Or(l.ReadDatabase, l.Database) }

// WithOwner opens both sides of a trail that exists, as the role that owns its tables.
func (l Location) WithOwner(ctx context.Context, use func(*Writer, *segment.Reader) error) (err error) {
	if l.Database != "" {
		l.Database, l.ReadDatabase, l.AdminDatabase = cmp.Or(l.AdminDatabase, l.Database), "", ""
	}
	reader, err := l.OpenCheckedReader(ctx)
	if err != nil {
		return err
	}
	w, err := l.OpenWriter(ctx, nil)
	if err != nil {
		return errors.Join(err, reader.Close())
	}
	return errors.Join(use(w, reader), reader.Close(), w.Close())
}

// WithOwnerStore calls use with a write side that has the role which owns the tables. That is
// usual, unless the Location names another role for it. It fails with store.ErrNotOwner if neither is.
func (l Location) WithOwnerStore(ctx context.Context, usual *store.Appender, use func(*store.Appender) error) (err error) {
	owner := usual
	if l.AdminDatabase != "" {
		owner, err = postgres.OpenAppender(ctx, l.AdminDatabase)
		if err != nil {
			return err
		}
		defer owner.Close()
	}
	if err := owner.Backend.RequireOwner(ctx, owner.DB); err != nil {
		return err
	}
	return use(owner)
}

// OpenAppender opens the write side, migrating the database first.
func (l Location) OpenAppender(ctx context.Context) (*store.Appender, error) {
	if l.Database != "" {
		if err := postgres.Migrate(ctx, cmp.Or(l.AdminDatabase, l.Database), l.Database, l.readURL()); err != nil {
			return nil, err
		}
		if l.JSONB {
			if err := postgres.IndexForPsql(ctx, cmp.Or(l.AdminDatabase, l.Database)); err != nil {
				return nil, err
			}
		}
		return postgres.OpenAppender(ctx, l.Database)
	}
	if l.ReadDatabase != "" || l.AdminDatabase != "" || l.JSONB {
		return nil, errors.New("--read-database, --admin-database and --jsonb are for PostgreSQL; give --database too")
	}
	if err := os.MkdirAll(l.Data, 0o700); err != nil {
		return nil, err
	}
	return sqlite.OpenAppender(ctx, l.SQLitePath())
}

// OpenReader opens the read side. PostgreSQL need not be up. Without the signing key, as for a
// copy or an auditor, it reads events but not the side tables.
func (l Location) OpenReader(ctx context.Context) (_ *segment.Reader, err error) {
	var reader *store.Reader
	if l.readURL() != "" {
		reader, err = postgres.OpenReader(l.readURL())
	} else {
		reader, err = sqlite.OpenReader(ctx, l.SQLitePath())
	}
	if err != nil {
		return nil, err
	}
	if key, err := l.Verifier(); err == nil {
		reader.Trust(key)
	}
	return segment.NewReader(reader), nil
}

// OpenCheckedReader opens the read side of a database that is up and up to date.
// It creates and changes nothing.
func (l Location) OpenCheckedReader(ctx context.Context) (*segment.Reader, error) {
	if l.readURL() != "" {
		if err := postgres.Check(ctx, l.readURL()); err != nil {
			return nil, err
		}
	}
	return l.OpenReader(ctx)
}

// Verifier returns the public half of the signing key.
func (l Location) Verifier() (ledger.Verifier, error) {
	key, err := datadir.ReadKey(l.KeyPath())
	if err != nil {
		return ledger.Verifier{}, err
	}
	return key.Verifier, nil
}

// A Writer is a writer with the store that it owns.
type Writer struct {
	*writer.Writer
	Store *store.Appender
	Key   ledger.Verifier
}

// Close stops the writer and closes its store.
func (w *Writer) Close() error {
	w.Writer.Close()
	return w.Store.Close()
}

// OpenWriter opens the trail for writing, and starts one if there is none.
// metrics may be nil.
func (l Location) OpenWriter(ctx context.Context, metrics prometheus.Registerer) (*Writer, error) {
	return l.openWriter(ctx, func(o *writer.Options, head store.Head) (err error) {
		o.Metrics = metrics
		o.Key, err = l.key(head)
		return err
	})
}

// openWriter opens the trail for writing. It first calls configure with the database's head.
// configure sets the key, and any option that permits a break in the ledger.
func (l Location) openWriter(ctx context.Context, configure func(*writer.Options, store.Head) error) (_ *Writer, err error) {
	appender, err := l.OpenAppender(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = appender.Close()
		}
	}()
	for _, path := range []string{l.KeyPath(), string(l.Pin())} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
	}
	head, err := appender.Head(ctx)
	if err != nil {
		return nil, err
	}
	o := writer.Options{Store: appender, Pin: l.Pin(), JSONB: l.JSONB}
	if err := configure(&o, head); err != nil {
		return nil, err
	}
	w, err := writer.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	return &Writer{w, appender, o.Key.Verifier}, nil
}

// key loads the signing key. It makes one only if there are no events and no pin.
func (l Location) key(head store.Head) (*ledger.Key, error) {
	key, err := datadir.ReadKey(l.KeyPath())
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	pin, err := l.Pin().Read()
	if err != nil {
		return nil, err
	}
	if !head.Empty() || pin.End() > 0 {
		return nil, fmt.Errorf("this trail exists, but its key is not at %s; copy the key there or give --key-file. "+
			"If it is lost, run `cairn ledger replace-key`", l.KeyPath())
	}
	return datadir.CreateKey(l.KeyPath(), "")
}
