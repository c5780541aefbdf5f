package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"cairn/internal/event"
)

// eventColumns, eventFields and PutEvents list the columns in the same order.
var eventColumns = func() []string {
	names := []string{"position", "occurred_at", "received_at", "delivery", "month", "span_start", "span_length", "dedupe_key", "dedupe_sum"}
	for _, c := range event.Columns {
		names = append(names, c.Name)
	}
	return slices.Clip(names)
}()

var selectEvents = "select " + strings.Join(eventColumns, ", ") + " from audit_event"

func eventFields(e *event.Event) []any {
	fields := []any{
		&e.Position, (*timeField)(&e.OccurredAt), (*timeField)(&e.ReceivedAt), &e.Delivery, &e.Month,
		&e.Span.Start, &e.Span.Length, (*digestField)(&e.DedupeKey), (*digestField)(&e.DedupeSum),
	}
	for _, c := range event.Columns {
		fields = append(fields, c.Field(e))
	}
	return fields
}

// A Row is an event on its way into the table.
type Row struct {
	*event.Event
	// JSONB fills the PostgreSQL column of that type, if it is not nil.
	JSONB []byte
}

// PutEvents adds rows, and counts them in the rollups.
func (tx *Tx) PutEvents(ctx context.Context, rows []Row) error {
	t := tally{}
	// The rollups are counted while the database is busy inserting the rows.
	var counting sync.WaitGroup
	counting.Go(func() {
		for _, row := range rows {
			RollUp(row.Event, t.add)
		}
	})
	err := tx.insertEvents(ctx, rows)
	counting.Wait()
	if err != nil {
		return err
	}
	return tx.addRollups(ctx, t)
}

func (tx *Tx) insertEvents(ctx context.Context, rows []Row) error {
	columns := eventColumns
	jsonb := slices.ContainsFunc(rows, func(r Row) bool { return r.JSONB != nil })
	if jsonb {
		columns = append(columns, "event")
	}
	digest := func(d event.Digest) any {
		if d.IsZero() {
			return nil
		}
		return tx.dialect.Digest(d)
	}
	return tx.backend.Insert(ctx, tx.conn, "audit_event", columns, len(rows), func(values []any, i int) []any {
		e := rows[i].Event
		values = append(values, e.Position, tx.dialect.Time(e.OccurredAt), tx.dialect.Time(e.ReceivedAt), e.Delivery,
			int64(e.Month), int64(e.Span.Start), int64(e.Span.Length), digest(e.DedupeKey), digest(e.DedupeSum))
		for _, c := range event.Columns {
			values = append(values, *c.Field(e))
		}
		if jsonb {
			values = append(values, rows[i].JSONB)
		}
		return values
	})
}

// dedupeKeysPerQuery keeps a query within either database's limit on arguments.
const dedupeKeysPerQuery = 2000

// WithDedupeKeys returns the rows that hold those keys, over every month in the database,
// in order of position. They are not checked against the ledger.
func (tx *Tx) WithDedupeKeys(ctx context.Context, keys []event.Digest) ([]event.Event, error) {
	var found []event.Event
	for batch := range slices.Chunk(keys, dedupeKeysPerQuery) {
		among, args := tx.dialect.Among("dedupe_key", batch)
		rows, err := list(ctx, tx.session, eventFields, selectEvents+" where "+among, args...)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	slices.SortFunc(found, func(a, b event.Event) int { return cmp.Compare(a.Position, b.Position) })
	return found, nil
}

// A Known is a stored event as deduplication sees it.
type Known struct {
	Sum      event.Digest
	Position int64
	Redacted bool
}

// Event returns the event at position.
func (s session) Event(ctx context.Context, position int64) (*event.Event, error) {
	e := &event.Event{}
	return e, s.one(ctx, selectEvents+" where position = ?", []any{position}, eventFields(e)...)
}

// CountBetween counts the rows at positions from up to, but not including, to.
func (s session) CountBetween(ctx context.Context, from, to int64) (n int64, err error) {
	err = s.one(ctx, "select count(*) from audit_event where position >= ? and position < ?", []any{from, to}, &n)
	return n, err
}

// walkWindow is how many positions one query of Walk covers. Short queries let
// SQLite checkpoint its log and PostgreSQL vacuum while a long walk goes on.
const walkWindow = 8192

// addCapped returns position + n, or the largest int64 if that would overflow. A row that
// Cairn did not write may have any position.
func addCapped(position, n int64) int64 { return min(position, math.MaxInt64-n) + n }

// Walk visits every row at positions from up to, but not including, to, in
// order. A to of math.MaxInt64 leaves that end open, so that no row is out of
// reach. visit must copy the event to keep it.
func (r *Reader) Walk(ctx context.Context, from, to int64, visit func(*event.Event) error) error {
	if from >= to {
		return nil
	}
	last := to - 1
	if to == math.MaxInt64 {
		last = to
	}
	var e event.Event
	for {
		// Skip to the next row, since a gap may be as long as a dropped month.
		err := r.one(ctx, "select position from audit_event where position >= ? order by position limit 1", []any{from}, &from)
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		if from > last {
			return nil
		}
		end := min(addCapped(from, walkWindow), last)
		err = r.each(ctx, selectEvents+" where position >= ? and position <= ? order by position", []any{from, end},
			eventFields(&e), func() error { return visit(&e) })
		if err != nil || end == last {
			return err
		}
		from = end + 1
	}
}
