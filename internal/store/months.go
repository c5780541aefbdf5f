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
	// First is set on reading, if no month came before.
	First bool
}

func (s session) currentMonth(ctx context.Context) (m Month, err error) {
	err = s.one(ctx, "select month, first_position, opened_at, month = (select min(month) from month) from month order by month desc limit 1",
		nil, &m.Month, &m.Start, (*timeField)(&m.OpenedAt), &m.First)
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return m, err
}

// Months lists every month that the trail has had, in order.
func (s session) Months(ctx context.Context) ([]Month, error) {
	return list(ctx, s, func(m *Month) []any {
		return []any{&m.Month, &m.Start, (*timeField)(&m.OpenedAt), (*durationField)(&m.Uptime)}
	},
		"select month, first_position, opened_at, uptime from month order by month")
}

// CurrentMonth returns the newest month, or the zero Month in a new trail.
func (tx *Tx) CurrentMonth(ctx context.Context) (Month, error) { return tx.currentMonth(ctx) }

// HasMonth reports whether room has been made for m.
func (tx *Tx) HasMonth(ctx context.Context, m event.Month) (bool, error) {
	return tx.backend.HasMonth(ctx, tx.conn, m)
}

// OpenMonth makes m the current month, making room for it if there is none.
func (tx *Tx) OpenMonth(ctx context.Context, m Month) error {
	if err := tx.backend.MakeMonth(ctx, tx.conn, m.Month); err != nil {
		return err
	}
	return tx.exec(ctx, "insert into month (month, first_position, opened_at, uptime) select ?, ?, ?, uptime from trail", m.Month, m.Start, m.OpenedAt)
}

// PrepareMonths makes room for the current month and the next, outside the lock.
func (a *Appender) PrepareMonths(ctx context.Context) error {
	conn, err := a.DB.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	current, err := session{a.Backend, conn}.currentMonth(ctx)
	if err != nil || current.Month == 0 {
		return err
	}
	return errors.Join(a.Backend.MakeMonth(ctx, conn, current.Month), a.Backend.MakeMonth(ctx, conn, current.Month.Next()))
}
