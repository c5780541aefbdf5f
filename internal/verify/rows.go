package verify

import (
	"errors"
	"math"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// checkRows accounts for every row of the event table. A row must be under a checkpoint, or have
// been counted by a break, or have come after the snapshot. Any other is reported.
func (v *verifier) checkRows() error {
	if err := v.checkNoRows(math.MinInt64, 0); err != nil {
		return err
	}
	var end int64
	for _, e := range v.epochs {
		if err := v.checkGapBefore(e, end); err != nil {
			return err
		}
		if err := v.checkEpoch(e); err != nil {
			return err
		}
		end = e.End()
	}
	return v.checkNoRows(end, v.snapshot.Head.End)
}

// checkEpoch checks an epoch's events in order, and skims the segments that it is asked to.
func (v *verifier) checkEpoch(e epoch) error {
	rest := eventRange{events: v.Trail, from: e.Start, to: e.End(), fullPass: true}
	for _, s := range v.snapshot.Catalogue.Overlapping(e.Start, e.End()-1) {
		if !v.skims(&s) || !e.covers(s.First) || !e.covers(s.Last) {
			continue
		}
		before := rest
		before.to = s.First
		if err := errors.Join(v.checkRange(before), v.skim(e, &s)); err != nil {
			return err
		}
		rest.from = s.Last + 1
	}
	return v.checkRange(rest)
}

// checkNoRows reports each row at the positions from up to, but not including, to.
func (v *verifier) checkNoRows(from, to int64) error {
	if to <= ledger.MaxPosition {
		return v.Trail.WalkRows(v.ctx, from, to, v.reportInserted)
	}
	// Some row lies beyond any position that Cairn would use, so look at all the rest.
	if err := v.Trail.WalkRows(v.ctx, from, math.MaxInt64, v.reportInserted); err != nil {
		return err
	}
	// No range with an exclusive end reaches the highest position of all.
	e, err := v.Trail.Row(v.ctx, math.MaxInt64)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return v.reportInserted(e)
}

func (v *verifier) reportInserted(e *event.Event) error {
	var hasher ledger.Hasher
	columnsHash := hasher.Leaf(e, ledger.Hash{}, ledger.Seal{})
	v.report.addDamageAt(event.FaultInserted, e.Position, columnsHash)
	return nil
}

// checkGapBefore checks the positions between an epoch and the one before, which ends at from.
// They must hold as many rows as the epoch's break found there.
func (v *verifier) checkGapBefore(e epoch, from int64) error {
	if e.openingBreak == nil {
		return nil
	}
	v.report.Breaks = append(v.report.Breaks, Break{Break: *e.openingBreak})
	expected := e.openingBreak.Unsigned
	if expected == 0 {
		return v.checkNoRows(from, e.Start)
	}

	v.unsignedEnd = e.Start
	var count int64
	err := v.Trail.WalkRows(v.ctx, from, e.Start, func(*event.Event) error {
		count++
		return nil
	})
	if err != nil {
		return err
	}
	// Unsigned rows leave with their month, so there may be fewer once a month has been removed.
	monthRemoved := v.custody.At(from) != nil || v.custody.At(e.Start) != nil
	if count > expected || (count < expected && !monthRemoved) {
		v.report.addProblem(event.Problem{
			Kind: event.ProblemUnsignedRowCount, Position: from, Last: e.Start - 1, Count: count, Expected: expected,
		})
	}
	return nil
}
