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
	var end int64
	if err := v.checkVacant(math.MinInt64, 0); err != nil {
		return err
	}
	for _, e := range epochs {
		if err := v.checkHole(end, e); err != nil {
			return err
		}
		if err := v.checkEpoch(e.Checkpoint, stretch{events: v.Trail, from: e.Start, to: e.End(), whole: true}); err != nil {
			return err
		}
		end = e.End()
	}
	return v.checkVacant(end, head.End)
}

func (v *verifier) checkRange(epochs []epoch, s stretch) error {
	for _, e := range epochs {
		part := s
		if part.from, part.to = max(s.from, e.Start), min(s.to, e.End()); part.from < part.to {
			if err := v.checkEpoch(e.Checkpoint, part); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *verifier) checkVacant(from, to int64) error {
	inserted := func(e *event.Event) error {
		v.report.saw(Inserted, e.Position, new(ledger.Hasher).Leaf(e, ledger.Hash{}, ledger.Seal{}))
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
	departed := v.custody.At(from) != nil || v.custody.At(e.Start) != nil
	if err == nil && (n > e.broken.Unsigned || n < e.broken.Unsigned && !departed) {
		v.report.problem("positions %d to %d hold %d unsigned rows, where the break recorded %d", from, e.Start-1, n, e.broken.Unsigned)
	}
	return err
}
