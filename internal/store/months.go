package store

import (
	"context"
	"errors"
	"time"

	"cairn/internal/event"
)

// A Month is one run of positions, named for when they arrived.
type Month struct {
	Month    event.Month
	Start    int64
	OpenedAt event.Time
	// Uptime is the uptime clock's reading then.
	Uptime time.Duration
	// First is set by CurrentMonth, if no month came before.
	First bool
}

var monthTable = table[Month]{
	sideTable: sideTable{name: "month", columns: "month, first_position, opened_at, uptime", primary: 1},
	fields: func(m *Month) []any {
		return []any{&m.Month, &m.Start, (*timeField)(&m.OpenedAt), (*durationField)(&m.Uptime)}
	},
	values: func(m Month) []any { return []any{int64(m.Month), m.Start, m.OpenedAt, m.Uptime} },
}

// newestMonth reads the newest row unchecked, or returns the zero Month. It is only used to
// create partitions, where a forged row can do no harm.
func (s session) newestMonth(ctx context.Context) (m Month, err error) {
	err = s.one(ctx, monthTable.selectAll()+" order by month desc limit 1", nil, monthTable.fields(&m)...)
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return m, err
}

// Months lists every month that the trail has had, in order.
func (c checkedRows) Months(ctx context.Context) ([]Month, error) {
	return monthTable.read(ctx, c, monthTable.everyRow("month"))
}

// CurrentMonth returns the newest month, or the zero Month in a new trail.
func (tx *Tx) CurrentMonth(ctx context.Context) (Month, error) {
	months, err := tx.Months(ctx)
	if len(months) == 0 {
		return Month{}, err
	}
	current := months[len(months)-1]
	current.First = len(months) == 1
	return current, err
}

// HasMonth reports whether m's rows can be inserted.
func (tx *Tx) HasMonth(ctx context.Context, m event.Month) (bool, error) {
	return tx.backend.HasMonth(ctx, tx.conn, m)
}

// PutMonth adds or replaces a month, and creates its partitions if they are absent.
func (tx *Tx) PutMonth(ctx context.Context, m Month) error {
	if err := tx.backend.MakeMonth(ctx, tx.conn, m.Month); err != nil {
		return err
	}
	return monthTable.put(ctx, tx, []Month{m})
}

// PrepareMonths creates the partitions of the current month and the next, outside the lock.
func (a *Appender) PrepareMonths(ctx context.Context) error {
	conn, err := a.DB.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	current, err := session{a.Backend, conn}.newestMonth(ctx)
	if err != nil || current.Month == 0 {
		return err
	}
	return errors.Join(a.Backend.MakeMonth(ctx, conn, current.Month), a.Backend.MakeMonth(ctx, conn, current.Month.Next()))
}
