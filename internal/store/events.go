package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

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

// PutEvents adds rows.
func (tx *Tx) PutEvents(ctx context.Context, rows []Row) error {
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

// WithDedupeKeys returns the rows that hold those keys, in order of position.
// They are not checked against the ledger.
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
