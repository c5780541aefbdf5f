package store

import (
	"context"
	"database/sql"

	"cairn/internal/event"
)

// ReadConnections is the size of the read side's pool.
const ReadConnections = 16

// A Reader is the read side of a store. It never writes.
type Reader struct {
	session
	pool *sql.DB
}

// NewReader reads through db, which it takes over.
func NewReader(db *sql.DB, dialect Dialect) *Reader {
	return &Reader{session{dialect, db}, db}
}

// Close closes the read side's connections.
func (r *Reader) Close() error { return r.pool.Close() }

// AtOnce gives read a Reader that sees the trail as of one instant. That runs one query at a time.
func (r *Reader) AtOnce(ctx context.Context, read func(*Reader) error) error {
	tx, err := r.pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return read(&Reader{session{r.dialect, tx}, r.pool})
}

// A Snapshot is everything that a commit replaces, as of one instant. Events and
// tiles only grow, so they can be read afterwards, beside a running writer.
type Snapshot struct {
	Head     Head
	Epochs   []Epoch
	Findings []event.Finding
}

// Snapshot reads one. The rollups of that instant are too many to hold, so they
// go to visit. If that is nil, it reads neither them nor the findings.
func (r *Reader) Snapshot(ctx context.Context, visit func(Rollup)) (snap Snapshot, err error) {
	err = r.AtOnce(ctx, func(r *Reader) (err error) {
		if snap.Head, err = r.Head(ctx); err != nil {
			return err
		}
		if snap.Epochs, err = r.Epochs(ctx); err != nil || visit == nil {
			return err
		}
		if snap.Findings, err = r.Findings(ctx); err != nil {
			return err
		}
		return r.eachRollup(ctx, visit)
	})
	return snap, err
}
