package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"cairn/internal/event"
)

type backend struct{ dialect }

func withPgx(conn *sql.Conn, use func(*pgx.Conn) error) error {
	return conn.Raw(func(driverConn any) error { return use(driverConn.(*stdlib.Conn).Conn()) })
}

func (backend) Insert(ctx context.Context, conn *sql.Conn, table string, columns []string, n int, row func([]any, int) []any) error {
	var values []any
	return withPgx(conn, func(c *pgx.Conn) error {
		_, err := c.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromSlice(n, func(i int) ([]any, error) {
			values = row(values[:0], i)
			return values, nil
		}))
		return err
	})
}

func (backend) MakeMonth(ctx context.Context, conn *sql.Conn, m event.Month) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	_, err := conn.ExecContext(ctx, "select make_month($1)", int32(m))
	return err
}

func (backend) HasMonth(ctx context.Context, conn *sql.Conn, m event.Month) (has bool, err error) {
	err = conn.QueryRowContext(ctx, "select count(*) = 2 from pg_inherits where inhrelid in (to_regclass($1), to_regclass($2))",
		fmt.Sprint("delivery_", int32(m)), fmt.Sprint("audit_event_", int32(m))).Scan(&has)
	return has, err
}
