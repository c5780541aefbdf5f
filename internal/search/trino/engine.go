package trino

import (
	"context"
	"fmt"
	"strings"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Page implements search.Engine.
func (c *Client) Page(ctx context.Context, files []custody.File, f store.Filter, forwards bool, after *store.Cursor, limit int, visit func(*event.Event) error) error {
	var e event.Event
	var key, sum []byte
	sql := `select "position", occurred_micros, received_micros, "month", delivery, span_start, span_length, coalesce(dedupe_key, X''), coalesce(dedupe_sum, X'')`
	dest := []any{&e.Position, (*int64)(&e.OccurredAt), (*int64)(&e.ReceivedAt), (*int)(&e.Month), &e.Delivery, &e.Span.Start, &e.Span.Length, &key, &sum}
	for _, column := range event.Columns {
		sql += fmt.Sprintf(", %q", column.Name)
		dest = append(dest, column.Field(&e))
	}
	sql += c.from(files) + where(f)
	past, order := "<", "2 desc, 1 desc"
	if forwards {
		past, order = ">", "2, 1"
	}
	if !forwards && f.Clock == store.Received {
		order = "1 desc"
		if after != nil {
			sql += fmt.Sprintf(` and "position" < %d`, after.Position)
		}
	} else if after != nil {
		sql += fmt.Sprintf(` and occurred_micros %[1]s= %[2]d and (occurred_micros %[1]s %[2]d or "position" %[1]s %[3]d)`, past, int64(after.OccurredAt), after.Position)
	}
	return c.each(ctx, fmt.Sprintf("%s order by %s limit %d", sql, order, limit), dest, func() error {
		e.DedupeKey, e.DedupeSum = event.Digest{}, event.Digest{}
		copy(e.DedupeKey[:], key)
		copy(e.DedupeSum[:], sum)
		return visit(&e)
	})
}

// Extent implements search.Engine.
func (c *Client) Extent(ctx context.Context, files []custody.File, f store.Filter) (first, last event.Time, n int64, err error) {
	sql := fmt.Sprintf("select coalesce(min(%[1]s), 0), coalesce(max(%[1]s), 0), count(*)", clock(f))
	err = c.each(ctx, sql+c.from(files)+where(f), []any{(*int64)(&first), (*int64)(&last), &n}, func() error { return nil })
	return first, last, n, err
}

// CountBy implements search.Engine.
func (c *Client) CountBy(ctx context.Context, files []custody.File, f store.Filter, origin event.Time, step int64) (map[int64]int64, error) {
	var index, n int64
	counts := map[int64]int64{}
	sql := fmt.Sprintf("select (%s - (%d)) / %d, count(*)", clock(f), int64(origin), step)
	return counts, c.each(ctx, sql+c.from(files)+where(f)+" group by 1", []any{&index, &n}, func() error { counts[index] = n; return nil })
}

// Values implements search.Engine.
func (c *Client) Values(ctx context.Context, files []custody.File, f store.Filter, columns []event.Column, visit func(column int, value string, n int64) error) error {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = `"` + column.Name + `"`
	}
	sql := "select i - 1, v, count(*) from (select array[" + strings.Join(names, ", ") + "] a" + c.from(files) + where(f) + ")" +
		" cross join unnest(a) with ordinality u(v, i) group by 1, 2"
	var column int
	var value string
	var n int64
	return c.each(ctx, sql, []any{&column, &value, &n}, func() error { return visit(column, value, n) })
}

// Blocks implements search.Engine.
func (c *Client) Blocks(ctx context.Context, files []custody.File, f store.Filter, size int64) (blocks []int64, err error) {
	var block int64
	sql := fmt.Sprintf(`select distinct "position" / %d`, size) + c.from(files) + where(f) + " order by 1"
	err = c.each(ctx, sql, []any{&block}, func() error { blocks = append(blocks, block); return nil })
	return blocks, err
}
