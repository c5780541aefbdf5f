package writer

import (
	"time"

	"cairn/internal/store"
)

// findMonth sets r.month. Months follow the database's clock, but never go back
// and advance by at most one a day, so that a jump of the clock cannot make
// stored months look old. If the next month has no room yet, this one goes on.
func (r *round) findMonth() error {
	current, err := r.tx.CurrentMonth(r.ctx)
	if err != nil {
		return err
	}
	r.month = current.Month
	next := store.Month{Month: r.tx.Now.Month(), Start: r.next(), OpenedAt: r.tx.Now, Uptime: r.clock.Uptime}
	if current.Month != 0 {
		// A trail's first month was no advance, so it need not last a day.
		tooSoon := !current.First && r.tx.Now.Sub(current.OpenedAt).Abs() < 24*time.Hour
		if next.Month <= current.Month || tooSoon {
			return nil
		}
		next.Month = current.Month.Next()
		if ready, err := r.tx.HasMonth(r.ctx, next.Month); err != nil || !ready {
			return err
		}
	}
	r.month = next.Month
	return r.tx.PutMonth(r.ctx, next)
}
