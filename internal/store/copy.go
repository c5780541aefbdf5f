package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cairn/internal/event"
)

// ErrHasTrail means that a copy would have replaced a trail.
var ErrHasTrail = errors.New("it holds a trail already")

// A copy inserts its batch of rows once that reaches either bound.
const (
	copyRows  = 4096
	copyBytes = 8 << 20
)

// A column is a name and a type, as one database reports them.
type column struct{ name, kind string }

// CopyTo fills an empty database with the named tables, as they were at one instant, and returns
// the head of that instant. It writes in one transaction, so a failure leaves nothing. It copies
// every column that both databases have. target needs the role that owns the tables.
func (r *Reader) CopyTo(ctx context.Context, target *Appender, tables []string, progress func(table string, rows int64)) (head Head, err error) {
	err = r.InTransaction(ctx, func(source *Reader) (err error) {
		// Reading the head locks every partition, which keeps PostgreSQL from dropping a month
		// before it is copied.
		head, err = source.Head(ctx)
		if err != nil {
			return err
		}
		return target.Append(ctx, func(tx *Tx) error { return tx.copyTrail(ctx, source.session, tables, progress) })
	})
	return head, err
}

func (tx *Tx) copyTrail(ctx context.Context, source session, tables []string, progress func(string, int64)) error {
	existing, err := tx.Head(ctx)
	if err != nil {
		return err
	}
	if !existing.Empty() {
		return ErrHasTrail
	}
	for _, table := range tables {
		if err := tx.copyTable(ctx, source, table, progress); err != nil {
			return fmt.Errorf("copying the table %s: %w", table, err)
		}
	}
	current, err := tx.newestMonth(ctx)
	if err != nil || current.Month == 0 {
		return err
	}
	return tx.backend.MakeMonth(ctx, tx.conn, current.Month)
}

func (s session) columns(ctx context.Context, table string) (columns []column, err error) {
	rows, err := s.db.QueryContext(ctx, "select * from "+table+" limit 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	for _, t := range types {
		columns = append(columns, column{t.Name(), t.DatabaseTypeName()})
	}
	return columns, errors.Join(err, rows.Err())
}

func (tx *Tx) copyTable(ctx context.Context, source session, table string, progress func(string, int64)) error {
	theirs, err := source.columns(ctx, table)
	if err != nil {
		return err
	}
	ours, err := tx.columns(ctx, table)
	if err != nil {
		return err
	}
	var names []string
	var converters []func(any) any
	for _, to := range ours {
		if i := slices.IndexFunc(theirs, func(c column) bool { return c.name == to.name }); i >= 0 {
			names = append(names, to.name)
			converters = append(converters, converter(theirs[i].kind, to.kind, tx.dialect))
		}
	}

	var batch [][]any
	var size int
	var done int64
	flush := func() error {
		err := tx.putRows(ctx, table, names, batch)
		done += int64(len(batch))
		batch, size = nil, 0
		progress(table, done)
		return err
	}
	row, dest := make([]any, len(names)), make([]any, len(names))
	for i := range row {
		dest[i] = &row[i]
	}
	err = source.each(ctx, "select "+strings.Join(names, ", ")+" from "+table, nil, dest, func() error {
		converted := make([]any, len(row))
		for i, value := range row {
			converted[i] = converters[i](value)
			size += sizeOf(value)
		}
		batch = append(batch, converted)
		if len(batch) < copyRows && size < copyBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

// makeMonthsOf creates the partitions that rows need. monthColumn is where a row has its month.
func (tx *Tx) makeMonthsOf(ctx context.Context, rows [][]any, monthColumn int) error {
	made := map[int64]bool{}
	for _, row := range rows {
		month, _ := row[monthColumn].(int64)
		if made[month] {
			continue
		}
		if err := tx.backend.MakeMonth(ctx, tx.conn, event.Month(month)); err != nil {
			return err
		}
		made[month] = true
	}
	return nil
}

func (tx *Tx) putRows(ctx context.Context, table string, names []string, rows [][]any) error {
	if len(rows) == 0 {
		return nil
	}
	if table == "audit_event" || table == "delivery" || table == "segment_chunk" {
		if err := tx.makeMonthsOf(ctx, rows, slices.Index(names, "month")); err != nil {
			return err
		}
	}
	return tx.backend.Insert(ctx, tx.conn, table, names, len(rows), func(values []any, i int) []any { return append(values, rows[i]...) })
}

// converter returns a function that converts values between two types of column. It converts
// first to SQLite's form, in which times are numbers and digests are bytes, and then to the
// target's. Any other value is left for the database to take or refuse.
func converter(from, to string, dialect Dialect) func(any) any {
	return func(value any) any {
		switch v := value.(type) {
		case time.Time:
			value = v.UnixMicro()
		case string:
			if d := new(digestField); from == "UUID" && d.Scan(v) == nil {
				value = d[:]
			}
		case []byte:
			if v == nil {
				value = []byte{} // A nil slice would be stored as NULL.
			}
		}
		if micros, ok := value.(int64); ok && to == "TIMESTAMPTZ" {
			return dialect.Time(event.Time(micros))
		} else if digest, ok := value.([]byte); ok && to == "UUID" && len(digest) == len(event.Digest{}) {
			return dialect.Digest(event.Digest(digest))
		}
		return value
	}
}

func sizeOf(value any) int {
	switch v := value.(type) {
	case string:
		return len(v)
	case []byte:
		return len(v)
	}
	return 0
}
