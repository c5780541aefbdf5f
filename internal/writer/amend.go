package writer

import (
	"context"
	"errors"

	"cairn/internal/store"
)

// Amend runs change under the lock, so that what it does to the tables and what it records
// of that are one commit. It may run more than once.
func (w *Writer) Amend(ctx context.Context, change func(context.Context, *store.Tx, Moment) error) error {
	return w.do(ctx, func(r *round) error { return change(r.ctx, r.tx, r.moment()) })
}

// ErrOvertaken means that a hold, a redaction or a retention event came in between.
var ErrOvertaken = errors.New("a hold, a redaction or a retention event was recorded meanwhile; try again")

// AmendAfter is Amend, unless the newest custody event is no longer the one at last.
func (w *Writer) AmendAfter(ctx context.Context, last int64, change func(context.Context, *store.Tx, Moment) error) error {
	return w.after(ctx, last, func(r *round) error { return change(r.ctx, r.tx, r.moment()) })
}

func (w *Writer) after(ctx context.Context, last int64, task func(*round) error) error {
	return w.doOrRefuse(ctx, func(r *round) (refusal, err error) {
		if newest, err := r.tx.LastCustodyEvent(r.ctx); err != nil {
			return nil, err
		} else if newest != last {
			return ErrOvertaken, nil
		}
		return nil, task(r)
	})
}
