// Package verify checks a stored trail against its ledger. It trusts only the
// public key, the pin and any checkpoint that it is given, none of which comes
// from the database. It runs in bounded memory, beside a running server.
package verify

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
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
	// Progress, if set, hears how many of the signed events have been checked.
	Progress func(done, total int64)
}

// Run checks the whole trail. An error means that it could not, and says nothing
// about the trail.
func Run(ctx context.Context, o Options) (*Report, error) {
	sums := newRollups()
	snap, err := o.Trail.Snapshot(ctx, sums.addStored)
	if err != nil {
		return nil, err
	}
	if snap.Head.Empty() && o.Pin.End() == 0 && o.Kept == nil {
		return nil, errors.New("the database holds no trail; check --data and --database")
	}
	v := &verifier{Options: o, ctx: ctx, report: &Report{}, rollups: sums, findings: map[int64]event.Finding{}}
	epochs, err := v.chain(snap)
	if err != nil {
		return nil, err
	}
	if len(epochs) > 0 {
		v.report.Head = epochs[len(epochs)-1].Checkpoint
		v.checkEpochTable(epochs, snap.Epochs)
		err = errors.Join(v.checkOutside(epochs), v.checkRows(epochs, snap.Head))
		v.checkFindings(epochs, snap.Findings)
		v.checkRollups(snap.Head)
	}
	v.report.finish()
	return v.report, err
}

type verifier struct {
	Options
	ctx    context.Context
	report *Report
	// rollups is the table, less the events passed so far.
	rollups *rollups
	// findings is each finding as its latest sound event has it.
	findings map[int64]event.Finding
	// breaksSeenTo is the position of the last acknowledgement of a ledger_break.
	breaksSeenTo int64
	// unsignedTo is the end of the last run of unsigned rows passed so far.
	unsignedTo int64
}
