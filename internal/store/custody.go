package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"cairn/internal/event"
)

// This file holds everything that changes or removes events. Those statements need the role
// that owns the tables.

// whereCustody is word for word the condition of the index audit_event_custody, and "position + 0"
// is its key. The plain position would let a planner walk every row instead.
const whereCustody = ` where source = 'cairn' and type in ('retention.dropped', 'retention.archived', 'retention.restored', 'hold.placed', 'hold.lifted', 'redaction')`

// CustodyEvents returns in order the events that record retention, holds and redactions, from a position on.
func (s session) CustodyEvents(ctx context.Context, from int64) ([]event.Event, error) {
	return list(ctx, s, eventFields, selectEvents+whereCustody+" and position + 0 >= ? order by position + 0", from)
}

// LastCustodyEvent returns the position of the newest of them, or -1.
func (s session) LastCustodyEvent(ctx context.Context) (position int64, err error) {
	const newest = "select position from audit_event" + whereCustody + " order by position + 0 desc limit 1"
	err = s.one(ctx, "select coalesce(("+newest+"), -1)", nil, &position)
	return position, err
}

// Erase replaces events' rows with what remains of them. It passes over a row that has been pruned.
func (tx *Tx) Erase(ctx context.Context, remains []*event.Event) error {
	byPosition := map[int64]*event.Event{}
	for _, e := range remains {
		byPosition[e.Position] = e
	}
	stored, err := tx.RowsAt(ctx, slices.Sorted(maps.Keys(byPosition)))
	if err != nil || len(stored) == 0 {
		return err
	}
	var rows []Row
	for _, e := range slices.CompactFunc(stored, func(a, b event.Event) bool { return a.Position == b.Position }) {
		rows = append(rows, Row{Event: byPosition[e.Position]})
	}
	err = inBatches(rows, func(r Row) []any { return []any{r.Position} }, func(placeholders string, args []any) error {
		return tx.exec(ctx, "delete from audit_event where position in ("+placeholders+")", args...)
	})
	if err != nil {
		return err
	}
	return tx.PutEvents(ctx, rows)
}

// Rewrite replaces a delivery's headers and nonce, and its body with one of the same size.
func (tx *Tx) Rewrite(ctx context.Context, d *Delivery) error {
	return tx.exec(ctx, "update delivery set headers = ?, nonce = ?, body = ?, frames = ? where position = ?",
		d.Headers, d.Seal.Nonce, d.Packed, []byte(d.Frames), d.Position)
}

// Erased says where a database may still keep old versions of rows.
type Erased struct {
	// Months are those whose events or deliveries were changed.
	Months []event.Month
	// AnySize lets PostgreSQL rewrite a table however long ingest must wait for that.
	AnySize bool
}

// ErrUnscrubbed means that no query can find what was erased, but the database's files may have it.
var ErrUnscrubbed = errors.New("the events are redacted, but the database's files may still hold their text")

// Scrub runs erase, and then has the database write its files anew without what that removed.
// If only the second step fails, the error is ErrUnscrubbed.
func (a *Appender) Scrub(ctx context.Context, erase func() (Erased, error)) error {
	return a.Backend.Scrub(ctx, a.DB, erase)
}

// ErrNotOwner means that the database's role does not own the tables.
var ErrNotOwner = errors.New("this role may not change or remove events; give the one that owns the tables with --admin-database")

// ErrBusy means that another process is archiving, dropping or restoring months.
var ErrBusy = errors.New("another process is archiving, dropping or restoring a month; try again when it has finished")

// WithRetentionLock runs work under a lock that all processes share. It does not wait for the
// lock: if another process holds it, the error is ErrBusy.
func (a *Appender) WithRetentionLock(ctx context.Context, work func() error) error {
	return a.Backend.WithRetentionLock(ctx, a.DB, work)
}

// MakeMonth creates the partitions of a month that is being restored.
func (a *Appender) MakeMonth(ctx context.Context, m event.Month) error {
	conn, err := a.DB.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return a.Backend.MakeMonth(ctx, conn, m)
}

// Purge removes the rows that are left of a month, in transactions short enough for ingest to go on
// between them. Events go before their deliveries, so that none is ever without its bytes.
func (a *Appender) Purge(ctx context.Context, m event.Month, first, last int64) error {
	if err := a.Backend.DropMonth(ctx, a.DB, m); err != nil {
		return err
	}
	if err := a.deletePositions(ctx, "audit_event", first, last); err != nil {
		return err
	}
	return a.deletePositions(ctx, "delivery", first, last)
}

// lowestPosition returns the lowest position from first to last that has a row in table, or -1.
func (s session) lowestPosition(ctx context.Context, table string, first, last int64) (position int64, err error) {
	err = s.one(ctx, "select coalesce(min(position), -1) from "+table+" where position >= ? and position <= ?", []any{first, last}, &position)
	return position, err
}

// deletePositions deletes a table's rows from first to last, one window to a transaction.
func (a *Appender) deletePositions(ctx context.Context, table string, first, last int64) error {
	s := session{a.Backend, a.DB}
	for {
		from, err := s.lowestPosition(ctx, table, first, last)
		if err != nil || from < 0 {
			return err
		}
		err = a.Append(ctx, func(tx *Tx) error {
			return tx.exec(ctx, "delete from "+table+" where position >= ? and position <= ?", from, min(from+pruneWindow, last))
		})
		if err != nil {
			return err
		}
	}
}
