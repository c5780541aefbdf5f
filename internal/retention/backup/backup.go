// Package backup copies a live trail into another store, of either kind.
package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/postgres"
	"cairn/internal/store/sqlite"
	"cairn/internal/trail"
	"cairn/internal/verify"
)

var postgresURL = regexp.MustCompile(`^postgres(ql)?://|(^|\s)(host|dbname|service)\s*=`)

// ParseTarget reads a PostgreSQL URL, or else a folder. Its errors never repeat a
// URL, which may hold a password.
func ParseTarget(to string) (trail.Location, error) {
	switch {
	case postgresURL.MatchString(to):
		return trail.Location{Database: to}, nil
	case strings.Contains(to, "://"):
		return trail.Location{}, errors.New("a copy goes to a folder, or to a database such as postgres://USER@HOST/NAME; check --to")
	}
	return trail.Location{Data: to}, nil
}

// Options say what to copy, and where.
type Options struct {
	From, To trail.Location
	// Key is what the copy is verified with.
	Key ledger.Verifier
	// Progress may be nil.
	Progress func(format string, args ...any)
}

// A Result is a copy that is complete.
type Result struct {
	// Report is what verify says of it. Archived months are not checked.
	Report *verify.Report
	// Later counts the positions that the original has gained since the copy's instant.
	Later int64
}

// Copy makes the copy, which is either complete or absent, and verifies it. It never
// touches the private key, and leaves the pin where it is.
func Copy(ctx context.Context, o Options) (*Result, error) {
	if o.Progress == nil {
		o.Progress = func(string, ...any) {}
	}
	pin, err := o.From.Pin().Read()
	if err != nil {
		return nil, err
	}
	// Read from the primary. A replica may lag, and a copy that is made to move the trail must
	// have every event.
	o.From.ReadDatabase = cmp.Or(o.From.Database, o.From.ReadDatabase)
	original, err := o.From.OpenCheckedReader(ctx)
	if err != nil {
		return nil, err
	}
	defer original.Close()
	copied, err := o.write(ctx, original)
	switch {
	case errors.Is(err, store.ErrHasTrail):
		return nil, fmt.Errorf("the target is not empty: %w; copy to a new folder or database", err)
	case errors.Is(err, store.ErrUnknownOutcome):
		return nil, fmt.Errorf("%w; the target is either complete or empty, and `cairn verify` on it says which", err)
	case err != nil:
		return nil, fmt.Errorf("no copy was made: %w", err)
	}

	report, err := o.verify(ctx, pin)
	if err != nil {
		return nil, fmt.Errorf("the copy is complete, but was not verified: %w; run `cairn verify` on it", err)
	}
	result := &Result{Report: report}
	if now, err := original.Head(ctx); err == nil {
		result.Later = max(now.End-copied.End, 0)
	}
	return result, nil
}

// A source is the part of the store that a copy is made from.
type source interface {
	Head(ctx context.Context) (store.Head, error)
	CopyTo(ctx context.Context, target *store.Appender, tables []string, progress func(table string, rows int64)) (store.Head, error)
}

// write creates the target and fills it. It returns the head of the trail that it copied.
func (o Options) write(ctx context.Context, original source) (copied store.Head, err error) {
	head, err := original.Head(ctx)
	if err != nil {
		return copied, err
	}
	if head.Empty() {
		return copied, errors.New("the database holds no trail; check --data and --database")
	}
	tables, err := sqlite.Tables(ctx)
	if err != nil {
		return copied, err
	}
	progress := func(table string, rows int64) { o.Progress("copied %d rows of %s", rows, table) }
	fill := func(target *store.Appender) (err error) {
		copied, err = original.CopyTo(ctx, target, tables, progress)
		return err
	}
	if o.To.Database != "" {
		err = createPostgres(ctx, o.To, fill)
	} else {
		err = createSQLite(ctx, o.To, fill)
	}
	return copied, err
}

func createSQLite(ctx context.Context, to trail.Location, fill func(*store.Appender) error) error {
	if err := os.MkdirAll(to.Data, 0o700); err != nil {
		return err
	}
	return sqlite.Create(ctx, to.SQLitePath(), fill)
}

func createPostgres(ctx context.Context, to trail.Location, fill func(*store.Appender) error) error {
	// An existing trail must not be migrated, or even locked. CopyTo checks again under the lock.
	existing, err := postgres.OpenReader(to.Database)
	if err != nil {
		return err
	}
	defer existing.Close()
	if head, err := existing.Head(ctx); err == nil && !head.Empty() {
		return store.ErrHasTrail
	}
	target, err := to.OpenAppender(ctx)
	if err != nil {
		return err
	}
	defer target.Close()
	return fill(target)
}

func (o Options) verify(ctx context.Context, pin ledger.Checkpoint) (*verify.Report, error) {
	reader, err := o.To.OpenCheckedReader(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	reader.Trust(o.Key)
	indexed, err := o.From.Pin().Indexed()
	if err != nil {
		return nil, err
	}
	return verify.Run(ctx, verify.Options{
		Trail: reader, Key: o.Key, Pin: pin, MaybeUnindexed: !indexed,
		Progress: func(done, total int64) { o.Progress("checked %d of %d events", done, total) },
	})
}
