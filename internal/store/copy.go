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

// A batch of a copy ends at either bound.
const copyRows, copyBytes = 4096, 8 << 20

// A column is as one database describes it.
type column struct{ name, kind string }

// CopyFrom fills an empty database with those tables of from, as they were at one instant, and
// returns the head of that instant. It is one transaction, so a failure leaves nothing. It takes
// every column that both have, and needs the role that owns the tables.
func (a *Appender) CopyFrom(ctx context.Context, from *Reader, tables []string, progress func(table string, rows int64)) (head Head, err error) {
	err = from.InTransaction(ctx, func(source *Reader) (err error) {
		// Touching the months now keeps PostgreSQL from dropping one before it is read.
		if head, err = source.Head(ctx); err != nil {
			return err
		}
		return a.Append(ctx, func(tx *Tx) error { return tx.copyTrail(ctx, source.session, tables, progress) })
	})
	return head, err
}

func (tx *Tx) copyTrail(ctx context.Context, source session, tables []string, progress func(string, int64)) error {
	if there, err := tx.Head(ctx); err != nil {
		return err
	} else if !there.Empty() {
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
			names, converters = append(names, to.name), append(converters, converter(theirs[i].kind, to.kind, tx.dialect))
		}
	}

	var batch [][]any
	var size int
	var done int64
	flush := func() error {
		err := tx.putRows(ctx, table, names, batch)
		done, batch, size = done+int64(len(batch)), nil, 0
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
			converted[i], size = converters[i](value), size+sizeOf(value)
		}
		if batch = append(batch, converted); len(batch) < copyRows && size < copyBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

func (tx *Tx) putRows(ctx context.Context, table string, names []string, rows [][]any) error {
	switch {
	case len(rows) == 0:
		return nil
	case table == "audit_event" || table == "delivery":
		at, made := slices.Index(names, "month"), map[int64]bool{}
		for _, row := range rows {
			if month, _ := row[at].(int64); !made[month] {
				if err := tx.backend.MakeMonth(ctx, tx.conn, event.Month(month)); err != nil {
					return err
				}
				made[month] = true
			}
		}
	}
	return tx.backend.Insert(ctx, tx.conn, table, names, len(rows), func(values []any, i int) []any { return append(values, rows[i]...) })
}

// converter goes by way of SQLite's form, in which times are numbers and digests are bytes.
// It leaves what it does not know for the database to take or refuse.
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
				value = []byte{} // which is not NULL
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
