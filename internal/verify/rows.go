package verify

import (
	"errors"
	"math"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// checkRows accounts for every row: each is under a checkpoint, or was counted
// by a break, or came after the snapshot, or is reported.
func (v *verifier) checkRows(epochs []epoch, head store.Head) error {
	var done, total, end int64
	for _, e := range epochs {
		total += e.Size
	}
	if err := v.checkVacant(math.MinInt64, 0); err != nil {
		return err
	}
	for _, e := range epochs {
		if err := v.checkHole(end, e); err != nil {
			return err
		}
		err := v.checkEpoch(e.Checkpoint, func(position int64) {
			if v.Progress != nil {
				v.Progress(done+position-e.Start, total)
			}
		})
		if err != nil {
			return err
		}
		done, end = done+e.Size, e.End()
	}
	return v.checkVacant(end, head.End)
}

func (v *verifier) checkVacant(from, to int64) error {
	inserted := func(e *event.Event) error {
		v.report.damage(Inserted, e.Position, e.Position)
		return nil
	}
	if to <= ledger.MaxPosition {
		return v.Trail.Walk(v.ctx, from, to, inserted)
	}
	if err := v.Trail.Walk(v.ctx, from, math.MaxInt64, inserted); err != nil {
		return err
	}
	// No range with an exclusive end reaches the highest position of all.
	e, err := v.Trail.Event(v.ctx, math.MaxInt64)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return inserted(e)
}

// checkHole checks the positions between an epoch and the one before.
func (v *verifier) checkHole(from int64, e epoch) error {
	if e.broken == nil {
		return nil
	}
	v.report.Breaks = append(v.report.Breaks, Break{Break: *e.broken})
	if e.broken.Unsigned == 0 {
		return v.checkVacant(from, e.Start)
	}
	v.unsignedTo = e.Start
	var n int64
	err := v.Trail.Walk(v.ctx, from, e.Start, func(row *event.Event) error {
		n++
		v.rollups.subtract(row)
		return nil
	})
	if err == nil && n != e.broken.Unsigned {
		v.report.problem("positions %d to %d hold %d unsigned rows, where the break recorded %d", from, e.Start-1, n, e.broken.Unsigned)
	}
	return err
}
