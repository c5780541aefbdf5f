package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
)

// steeringTypes are those of Cairn's own events that it reads under the ledger lock, or before it
// can open a segment. Their rows stay after they are sealed.
var steeringTypes = []string{
	"retention.dropped", "retention.archived", "retention.restored", "hold.placed", "hold.lifted", "redaction",
	"outage", "outage.explained", ledger.BreakType, AdoptedType, SealedType,
}

var isSteering = "(source = 'cairn' and type in ('" + strings.Join(steeringTypes, "', '") + "'))"

// StaysAsRow reports whether an event keeps its row once it is sealed.
func StaysAsRow(e *event.Event) bool {
	return e.Source == event.Own && slices.Contains(steeringTypes, e.Type)
}

// NextPrunable returns the lowest position, at or after from, of a row that goes once it is
// sealed. It fails with ErrNotFound if there is none.
func (s session) NextPrunable(ctx context.Context, from int64) (position int64, err error) {
	err = s.one(ctx, "select position from audit_event where position >= ? and not "+isSteering+" order by position limit 1", []any{from}, &position)
	return position, err
}

// pruneWindow is about how many positions one transaction deletes.
const pruneWindow = 8192

// Prune deletes the rows of a segment's events, in transactions short enough for ingest to go on
// between them. It stops if the segment leaves the catalogue. It needs the role that owns the tables.
func (a *Appender) Prune(ctx context.Context, s *Segment) error {
	for from := s.First; from <= s.Last; {
		err := a.Append(ctx, func(tx *Tx) (err error) {
			from, err = tx.pruneFrom(ctx, s, from)
			return err
		})
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pruneFrom deletes some whole deliveries with their events, and returns where to go on from.
func (tx *Tx) pruneFrom(ctx context.Context, s *Segment, from int64) (to int64, err error) {
	err = tx.one(ctx, "select coalesce((select min(position) from delivery where position >= ? and position <= ?), ?) from segment where id = ?",
		[]any{from + pruneWindow, s.Last, s.Last + 1, s.ID}, &to)
	if err != nil {
		return 0, err
	}
	if err := tx.exec(ctx, "delete from audit_event where position >= ? and position < ? and not "+isSteering, from, to); err != nil {
		return 0, err
	}
	return to, tx.exec(ctx, `
		delete from delivery where position >= ? and position < ?
		and position not in (select delivery from audit_event where position >= ? and position < ?)`, from, to, from, to)
}

// A Reclaiming says what becomes of the room that pruned rows took.
type Reclaiming int

// The ways to reclaim room.
const (
	// Reuse lets new rows take the room.
	Reuse Reclaiming = iota
	// GiveBack returns it to the file system, where that holds up ingest only for a moment.
	GiveBack
	// Shrink returns it even if the whole database must be written again.
	Shrink
)

// Reclaim deals with the room that pruned rows took. It needs the role that owns the tables.
func (a *Appender) Reclaim(ctx context.Context, how Reclaiming) error {
	return a.Backend.Reclaim(ctx, a.DB, how)
}

// WithSealingLock runs work unless another process is sealing. In that case the error is ErrBusy.
func (a *Appender) WithSealingLock(ctx context.Context, work func() error) error {
	return a.Backend.WithSealingLock(ctx, a.DB, work)
}
