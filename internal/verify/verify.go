// Package verify checks a stored trail against its ledger. It trusts only the
// public key, the pin and any checkpoint that it is given, none of which comes
// from the database. It runs in bounded memory, beside a running server.
package verify

import (
	"cmp"
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Options say what to verify, and against what.
type Options struct {
	Trail *store.Reader
	Key   ledger.Verifier
	// Pin must have been read before Run, so that it cannot be ahead of an honest
	// head. It is the zero Checkpoint if there is none.
	Pin ledger.Checkpoint
	// Kept is a checkpoint from elsewhere that the trail must contain, or nil.
	Kept *ledger.Checkpoint
	// MaybeUnindexed means that nothing outside the database shows that the trail's rows have
	// been indexed, as before the first start after an upgrade from format 1.
	MaybeUnindexed bool
	// Archive is nil to leave the archived months unchecked.
	Archive Archive
	// Siever, if set, makes the sieves that the trail lacks.
	Siever *Siever
	// Progress, if set, hears how many of the signed events have been checked.
	Progress func(done, total int64)
}

// Run checks the whole trail. An error means that it could not, and says nothing
// about the trail.
func Run(ctx context.Context, o Options) (*Report, error) {
	return settled(ctx, o, func(v *verifier) error {
		v.rollups = newRollups()
		snap, epochs, err := v.begin(v.rollups.addStored)
		if err != nil || len(epochs) == 0 {
			return err
		}
		err = errors.Join(v.checkOutside(epochs), v.checkRows(epochs, snap.Head))
		v.checkFindings(epochs, snap.Findings)
		v.checkRollups(snap.Head)
		err = errors.Join(err, v.checkTiles(epochs, snap.Tiles), v.checkDeliveries(epochs), v.checkJSONB(epochs), v.checkTables())
		v.restate()
		return errors.Join(err, v.checkArchive(epochs))
	})
}

// Range checks only the signed events in events, at positions from up to, but not
// including, to. It knows of no acknowledgement.
func Range(ctx context.Context, o Options, events store.EventSource, from, to int64) (*Report, error) {
	return settled(ctx, o, func(v *verifier) error {
		_, epochs, err := v.begin(nil)
		if err != nil {
			return err
		}
		return v.checkRange(epochs, stretch{events: events, from: from, to: to})
	})
}

// settled checks again if a redaction or a drop came during a check that failed,
// since the check could not know of it.
func settled(ctx context.Context, o Options, check func(*verifier) error) (*Report, error) {
	for {
		before, err := o.Trail.LastCustodyEvent(ctx)
		if err != nil {
			return nil, err
		}
		v := &verifier{Options: o, ctx: ctx, report: &Report{}}
		failed := check(v)
		if v.report.finish(); failed == nil && v.report.OK() {
			return v.report, nil
		}
		if after, err := o.Trail.LastCustodyEvent(ctx); err != nil || after == before {
			return v.report, cmp.Or(failed, err)
		}
	}
}

type verifier struct {
	Options
	ctx     context.Context
	report  *Report
	custody *custody.State
	// erased holds what redactions put in the place of leaves and deliveries.
	erased erasures
	// rollups is the table, less the events passed so far.
	rollups *rollups
	// findings is each finding as its latest sound event has it.
	findings map[int64]event.Finding
	// breaksSeenTo is the position of the last acknowledgement of a ledger_break.
	breaksSeenTo int64
	// unsignedTo is the end of the last run of unsigned rows passed so far.
	unsignedTo int64
}

// begin takes a snapshot, and finds the epochs to which the key leads.
func (v *verifier) begin(rollup func(store.Rollup)) (snap store.Snapshot, epochs []epoch, err error) {
	if snap, err = v.Trail.Snapshot(v.ctx, rollup); err != nil {
		return snap, nil, err
	}
	if snap.Head.Empty() && v.Pin.End() == 0 && v.Kept == nil {
		return snap, nil, errors.New("the database holds no trail; check --data and --database")
	}
	if err := v.loadCustody(snap); err != nil {
		return snap, nil, err
	}
	if epochs, err = v.chain(snap); err == nil && len(epochs) > 0 {
		v.report.Head = epochs[len(epochs)-1].Checkpoint
		v.checkEpochTable(epochs, snap.Epochs)
		v.checkCustodySigned(epochs)
	}
	return snap, epochs, err
}
