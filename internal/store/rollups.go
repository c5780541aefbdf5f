package store

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"cairn/internal/event"
)

// RolledUp lists the columns that have rollups. Empty values are left out, except
// in source, whose rollups are therefore also the totals.
var RolledUp = slices.DeleteFunc(slices.Clone(event.Columns), func(c event.Column) bool {
	return !slices.Contains([]string{"source", "sender", "type", "actor", "exe", "outcome"}, c.Name)
})

// An Hour counts hours since 1970.
type Hour int64

const hourLength = 3600_000_000

// HourOf returns the hour that t falls in.
func HourOf(t event.Time) Hour { return Hour((t-event.MinTime)/hourLength + event.MinTime/hourLength) }

// Start returns the first instant of h.
func (h Hour) Start() event.Time { return event.Time(h) * hourLength }

// A RollupKey names the events of one source and month of arrival that hold one
// value in one column, and an hour.
type RollupKey struct {
	Field         string
	Hour          Hour
	Month         event.Month
	Source, Value string
}

// A Rollup says how many of those events occurred in the hour, and how many were
// received in it. For a live sender they are the same events, and share a row.
type Rollup struct {
	RollupKey
	Occurred, Received int64
}

// RollUp calls add with each of e's contributions to the rollups.
func RollUp(e *event.Event, add func(Rollup)) {
	occurred, received := HourOf(e.OccurredAt), HourOf(e.ReceivedAt)
	for _, c := range RolledUp {
		key := RollupKey{c.Name, occurred, e.Month, e.Source, *c.Field(e)}
		switch {
		case key.Value == "" && c.Name != "source":
		case occurred == received:
			add(Rollup{key, 1, 1})
		default:
			add(Rollup{key, 1, 0})
			key.Hour = received
			add(Rollup{key, 0, 1})
		}
	}
}

// A tally sums rollups in memory, so that a commit writes each row once.
type tally map[RollupKey]*Rollup

func (t tally) add(r Rollup) {
	sum := t[r.RollupKey]
	if sum == nil {
		sum = &Rollup{RollupKey: r.RollupKey}
		t[r.RollupKey] = sum
	}
	sum.Occurred += r.Occurred
	sum.Received += r.Received
}

const rollupColumns = "field, hour, month, source, value, occurred, received"

func (tx *Tx) addRollups(ctx context.Context, t tally) error {
	rows := make([]*Rollup, 0, len(t))
	for _, r := range t {
		rows = append(rows, r)
	}
	// In the index's order, each of its pages is visited once.
	slices.SortFunc(rows, func(a, b *Rollup) int {
		return cmp.Or(strings.Compare(a.Field, b.Field), cmp.Compare(a.Hour, b.Hour))
	})
	values := func(r *Rollup) []any {
		return []any{r.Field, int64(r.Hour), int64(r.Month), r.Source, r.Value, r.Occurred, r.Received}
	}
	return inBatches(rows, values, func(placeholders string, args []any) error {
		return tx.exec(ctx, "insert into rollup ("+rollupColumns+") values "+placeholders+`
			on conflict (field, hour, month, source, value) do update
			set occurred = rollup.occurred + excluded.occurred, received = rollup.received + excluded.received`, args...)
	})
}

func (s session) eachRollup(ctx context.Context, visit func(Rollup)) error {
	var r Rollup
	return s.each(ctx, "select "+rollupColumns+" from rollup", nil,
		[]any{&r.Field, &r.Hour, &r.Month, &r.Source, &r.Value, &r.Occurred, &r.Received},
		func() error { visit(r); return nil })
}

// MendRollups counts the current month again if its rollups and its rows differ
// in number, as they do after rows were added or cut behind Cairn's back.
func (tx *Tx) MendRollups(ctx context.Context) error {
	m, err := tx.CurrentMonth(ctx)
	if err != nil {
		return err
	}
	var agree bool
	err = tx.one(ctx, `
		select (select count(*) from audit_event where position >= ? and month = ?) =
			(select coalesce(sum(received), 0) from rollup where field = 'source' and month = ?)`, []any{m.Start, m.Month, m.Month}, &agree)
	if err != nil || agree {
		return err
	}
	if err := tx.exec(ctx, "update rollup set occurred = 0, received = 0 where month = ?", m.Month); err != nil {
		return err
	}
	// A connection cannot write while it reads, so this goes a window at a time.
	for from := m.Start; ; {
		err := tx.one(ctx, "select coalesce(min(position), -1) from audit_event where position >= ?", []any{from}, &from)
		if err != nil || from < 0 || from > math.MaxInt64-walkWindow {
			return err
		}
		var e event.Event
		t := tally{}
		err = tx.each(ctx, selectEvents+" where position >= ? and position < ? and month = ?", []any{from, from + walkWindow, m.Month},
			eventFields(&e), func() error { RollUp(&e, t.add); return nil })
		if err != nil {
			return err
		}
		if err := tx.addRollups(ctx, t); err != nil {
			return err
		}
		from += walkWindow
	}
}
