package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/query"
)

// aboutSource reports whether n asks about no column but source, which is all
// that a rollup knows of its events.
func aboutSource(n query.Node) bool {
	other := func(n query.Node) bool { return !aboutSource(n) }
	switch n := n.(type) {
	case nil:
		return true
	case query.And:
		return !slices.ContainsFunc(n, other)
	case query.Or:
		return !slices.ContainsFunc(n, other)
	case query.Not:
		return aboutSource(n.Node)
	case query.Column:
		return n.Name == "source"
	}
	return false
}

// hours is the part of a filter that rollups answer: from up to, but not including, to.
type hours struct {
	Filter
	from, to Hour
}

// touched returns every hour that f's times touch.
func touched(f Filter) *hours {
	h := &hours{f, HourOf(event.MinTime), HourOf(event.MaxTime) + 1}
	if f.From != nil {
		h.from = HourOf(*f.From)
	}
	if f.To != nil {
		h.to = HourOf(*f.To + hourLength - 1)
	}
	return h
}

// between returns f with other times.
func (f Filter) between(from, to *event.Time) Filter {
	f.From, f.To = from, to
	return f
}

// Rough returns f widened to whole hours, and whether a rough Extent would so widen it.
func (f Filter) Rough() (Filter, bool) {
	h := touched(f)
	return f.between(new(h.from.Start()), new(h.to.Start())), aboutSource(f.Where)
}

// split divides f into the whole hours that rollups answer, if any, and what is
// left for the rows.
func split(f Filter) (whole *hours, rest []Filter) {
	whole = touched(f)
	if f.From != nil && *f.From != whole.from.Start() {
		whole.from++
		rest = append(rest, f.between(f.From, new(whole.from.Start())))
	}
	if f.To != nil && *f.To != whole.to.Start() {
		whole.to--
		rest = append(rest, f.between(new(whole.to.Start()), f.To))
	}
	if whole.from >= whole.to || !aboutSource(f.Where) || len(f.unsigned) > 0 {
		return nil, []Filter{f}
	}
	return whole, rest
}

// count is the rollups' column for the filter's clock.
func (h *hours) count() string {
	if h.Clock == Received {
		return "received"
	}
	return "occurred"
}

// rollups writes a query for columns from the rollups of one field.
func (c *condition) rollups(columns, field string, h *hours) {
	c.add("select "+columns+" from rollup where field = ? and hour >= ? and hour < ? and "+h.count()+" > 0 and ", field, int64(h.from), int64(h.to))
	c.node(h.Where)
	c.withoutRollups(h.Filter)
}

// Count returns the number of events that f selects.
func (r *Reader) Count(ctx context.Context, f Filter) (n int64, err error) {
	f, err = r.onlySigned(ctx, f)
	if err != nil {
		return 0, err
	}
	whole, rest := split(f)
	c := &condition{dialect: r.dialect}
	c.add("select cast(0")
	if whole != nil {
		c.add(" + (")
		c.rollups("coalesce(sum("+whole.count()+"), 0)", "source", whole)
		c.add(")")
	}
	for _, f := range rest {
		c.add(" + (select count(*) from audit_event")
		c.filter(f)
		c.add(")")
	}
	err = r.one(ctx, c.text.String()+" as bigint)", c.args, &n)
	return n, err
}

// Extent returns the times of the first and last event that f selects, or
// ErrNotFound. If rough, it may widen them to their hours, and spare the rows.
func (r *Reader) Extent(ctx context.Context, f Filter, rough bool) (first, last event.Time, err error) {
	f, err = r.onlySigned(ctx, f)
	if err != nil {
		return 0, 0, err
	}
	c := &condition{dialect: r.dialect}
	if rough && aboutSource(f.Where) {
		c.rollups(fmt.Sprintf("min(hour) * %[1]d, (max(hour) + 1) * %[1]d - 1", int64(hourLength)), "source", touched(f))
	} else {
		c.add("select " + r.dialect.Micros("min("+string(f.Clock)+")") + ", " + r.dialect.Micros("max("+string(f.Clock)+")") + " from audit_event")
		c.filter(f)
	}
	var low, high sql.NullInt64
	if err = r.one(ctx, c.text.String(), c.args, &low, &high); err == nil && !low.Valid {
		err = ErrNotFound
	}
	return event.Time(low.Int64), event.Time(high.Int64), err
}

// CountBy counts the events that f selects in steps of so many microseconds from
// origin, which must not be after any of them. It leaves out empty steps.
func (r *Reader) CountBy(ctx context.Context, f Filter, origin event.Time, step int64) (map[int64]int64, error) {
	f, err := r.onlySigned(ctx, f)
	if err != nil {
		return nil, err
	}
	whole, rest := split(f)
	if step%hourLength != 0 || origin%hourLength != 0 {
		whole, rest = nil, []Filter{f}
	}
	counts := map[int64]int64{}
	gather := func(c *condition) error {
		var index, n int64
		return r.each(ctx, c.text.String()+" group by 1", c.args, []any{&index, &n}, func() error { counts[index] += n; return nil })
	}
	stepOf := func(micros string) string { return fmt.Sprintf("(%s - (%d)) / %d", micros, int64(origin), step) }
	if whole != nil {
		c := &condition{dialect: r.dialect}
		c.rollups(stepOf(fmt.Sprint("hour * ", int64(hourLength)))+", cast(sum("+whole.count()+") as bigint)", "source", whole)
		if err := gather(c); err != nil {
			return nil, err
		}
	}
	for _, f := range rest {
		c := &condition{dialect: r.dialect}
		c.add("select " + stepOf(r.dialect.Micros(string(f.Clock))) + ", count(*) from audit_event")
		c.filter(f)
		if err := gather(c); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// A Frequency says how many events hold a value.
type Frequency struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// Top returns, for each of the columns, which must be among RolledUp, up to limit
// of the commonest values that are not empty. Ties go in byte order. It reads the
// rows once for all columns.
func (r *Reader) Top(ctx context.Context, f Filter, columns []event.Column, limit int) (map[string][]Frequency, error) {
	f, err := r.onlySigned(ctx, f)
	if err != nil {
		return nil, err
	}
	top, names := map[string][]Frequency{}, []string{}
	for _, column := range columns {
		top[column.Name], names = []Frequency{}, append(names, column.Name)
	}
	whole, rest := split(f)
	if len(rest) == 0 {
		rest = []Filter{{Where: query.Or{}}} // no row
	}
	c, list := &condition{dialect: r.dialect}, strings.Join(names, ", ")
	c.add("with matches as materialized (") //nolint:misspell // SQL spells it so
	for i, f := range rest {
		c.union(i)
		c.add("select " + list + ", count(*) as n from audit_event")
		c.filter(f)
		c.add(" group by " + list)
	}
	c.add(") ")
	for i, name := range names {
		c.union(i)
		c.add("select * from (select '" + name + "' as field, value, cast(sum(n) as bigint) as total from (select " + name + " as value, n from matches")
		if whole != nil {
			c.add(" union all ")
			c.rollups("value, "+whole.count(), name, whole)
		}
		c.add(") as parts where value <> '' group by value order by total desc, value limit ?) as top", limit)
	}
	var field string
	var row Frequency
	return top, r.each(ctx, c.text.String()+" order by total desc, value", c.args, []any{&field, &row.Value, &row.Count},
		func() error { top[field] = append(top[field], row); return nil })
}

// union comes before part i of a union.
func (c *condition) union(i int) {
	if i > 0 {
		c.add(" union all ")
	}
}
