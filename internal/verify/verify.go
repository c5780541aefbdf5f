// Package verify checks a stored trail against its ledger. It trusts only the
// public key, the pin and any checkpoint that it is given, none of which comes
// from the database. It runs in bounded memory, beside a running server.
//
// A check first follows the checkpoints back from the newest (epochs.go). It then accounts for
// every row (rows.go), and compares each event with its signed leaf (leaves.go). Last, it
// compares the segments (segments.go) and the other tables with the events that proved sound.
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
	Trail Trail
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
	// Skim, if set, chooses segments that Run takes on the word of their signed hashes. It checks
	// only Cairn's own events in them, from which it learns of findings.
	Skim func(*store.Segment) bool
	// CachedCustody, if set, supplies the custody state in place of a fresh reading. It is for a
	// check of some events, which that reading could otherwise take most of.
	CachedCustody func(context.Context) (*custody.State, error)
	// Pending are redactions that are about to be recorded. The events must be as they leave them.
	Pending []custody.Redaction
	// PendingExpiries are sources that are about to be dropped, with their bitmaps. Their events may be absent.
	PendingExpiries []PendingExpiry
	// Visit, if set, is given each sound event, in order. After a redaction or a retention event, a
	// check may start again, and give the same events again.
	Visit func(*event.Event)
	// Progress, if set, is told how many of the signed events have been checked.
	Progress func(done, total int64)
}

// Run checks the whole trail. An error means that it could not, and says nothing
// about the trail.
func Run(ctx context.Context, o Options) (*Report, error) {
	if err := awaitReplica(ctx, o); err != nil {
		return nil, err
	}
	return retryIfCustodyChanged(ctx, o, (*verifier).checkEverything)
}

// Range checks only the signed events in events, at positions from up to, but not
// including, to. It does not read acknowledgements, so it reports accepted damage too.
func Range(ctx context.Context, o Options, events store.EventSource, from, to int64) (*Report, error) {
	return retryIfCustodyChanged(ctx, o, func(v *verifier) error {
		if err := v.begin(false); err != nil {
			return err
		}
		return v.checkRange(eventRange{events: events, from: from, to: to})
	})
}

// retryIfCustodyChanged runs a check, and runs it again if it failed while an event was being
// redacted or a month removed. The check cannot know of such a change, so it sees it as damage.
func retryIfCustodyChanged(ctx context.Context, o Options, check func(*verifier) error) (*Report, error) {
	for {
		before, err := o.Trail.LastCustodyEvent(ctx)
		if err != nil {
			return nil, err
		}
		v := &verifier{Options: o, ctx: ctx, report: &Report{}}
		checkErr := check(v)
		checkErr = cmp.Or(checkErr, v.bitmaps.err)
		v.report.sortDamage()
		if checkErr == nil && v.report.OK() {
			return v.report, nil
		}

		after, err := o.Trail.LastCustodyEvent(ctx)
		if err == nil && after != before {
			continue
		}
		if checkErr != nil {
			return v.report, checkErr
		}
		return v.report, err
	}
}

// A verifier holds the state of one check.
type verifier struct {
	Options
	ctx    context.Context
	report *Report

	snapshot store.Snapshot
	// epochs are those to which the key leads, oldest first.
	epochs []epoch
	// custody says which months were removed and which events were redacted.
	custody *custody.State
	// redactions and rewrittenDeliveries are what custody says of each position.
	redactions          map[int64]*custody.Redaction
	rewrittenDeliveries map[int64]ledger.Hash
	// expired holds the sources that have left months which are still kept.
	expired custody.Expiries
	bitmaps bitmaps

	// sealed holds what each sound segment.sealed event says, by its position.
	sealed map[int64]store.Segment
	// steering holds the positions of the sealed events whose rows must still be there.
	steering []int64
	// findings holds each finding, by its ID, as the latest sound event about it left it.
	findings map[int64]event.Finding
	// breaksAcknowledgedTo is the position of the last acknowledgement of a ledger_break. It
	// accepts every break before it.
	breaksAcknowledgedTo int64
	// unsignedEnd is where the latest run of unsigned rows ends, of those met so far.
	unsignedEnd int64
}

// begin takes a snapshot, and loads the custody state and the epochs that every check needs.
// whole also reads what only the check of everything needs.
func (v *verifier) begin(whole bool) error {
	var err error
	v.snapshot, err = v.Trail.Snapshot(v.ctx, whole)
	if err != nil {
		return err
	}
	if v.snapshot.Head.Empty() && v.Pin.End() == 0 && v.Kept == nil {
		return errors.New("the database holds no trail; check --data and --database")
	}
	if err := v.loadCustody(); err != nil {
		return err
	}
	if err := v.loadEpochs(); err != nil {
		return err
	}
	if len(v.epochs) > 0 {
		v.report.Head = v.newestEpoch().Checkpoint
		v.checkEpochTable()
		v.checkCustodySigned()
	}
	return nil
}

// checkEverything goes on after a step that could not finish, so that the report is as full as
// it can be. The order matters: later steps use what the pass over the rows has learnt.
func (v *verifier) checkEverything() error {
	v.sealed = map[int64]store.Segment{}
	if err := v.begin(true); err != nil {
		return err
	}
	if len(v.epochs) == 0 {
		return nil // The report already says why no checkpoint can be trusted.
	}
	outsideErr := v.checkOutsideCheckpoints()
	rowsErr := v.checkRows()
	segmentsErr := v.checkSegments()
	v.checkFindings()
	tilesErr := v.checkTiles()
	bitmapsErr := v.checkBitmaps()
	deliveriesErr := v.checkDeliveries()
	jsonbErr := v.checkJSONB()
	tablesErr := v.checkSideTables()
	v.prepareForRetention()
	archiveErr := v.checkArchive()
	return errors.Join(outsideErr, rowsErr, segmentsErr, tilesErr, bitmapsErr, deliveriesErr, jsonbErr, tablesErr, archiveErr)
}
