package sqlite_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"cairn/internal/store"
	"cairn/internal/store/sqlite"
	"cairn/internal/testkit/storetest"
)

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Database {
		path := filepath.Join(t.TempDir(), "odd ?#%20 name.db")
		return storetest.Database{
			Appender: func(ctx context.Context) (*store.Appender, error) { return sqlite.OpenAppender(ctx, path) },
			Reader:   func(ctx context.Context) (*store.Reader, error) { return sqlite.OpenReader(ctx, path) },
		}
	})
}

func TestFileIsDurableAndPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cairn.db")
	a, err := sqlite.OpenAppender(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	const full = 2
	var level int
	if err := a.DB.QueryRowContext(t.Context(), "pragma synchronous").Scan(&level); err != nil || level != full {
		t.Errorf("synchronous is %d (%v), want FULL", level, err)
	}
	var flushesDrive bool
	if err := a.DB.QueryRowContext(t.Context(), "pragma fullfsync").Scan(&flushesDrive); err != nil || !flushesDrive {
		t.Errorf("fullfsync is off (%v), so a commit on macOS is not durable", err)
	}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v; want mode 0600", name, info, err)
		}
	}
}
