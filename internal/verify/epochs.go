package verify

import (
	"encoding/json"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// An epoch is the last checkpoint of one epoch of the ledger, with the key that signed it.
type epoch struct {
	ledger.Checkpoint
	key ledger.Verifier
	// openingBreak is the epoch's first event. It is nil in the first epoch, and if it cannot be read.
	openingBreak *ledger.Break
}

func (e epoch) covers(position int64) bool { return e.Start <= position && position < e.End() }

func (v *verifier) newestEpoch() epoch { return v.epochs[len(v.epochs)-1] }

// isSigned reports whether a checkpoint to which the key leads covers position.
func (v *verifier) isSigned(position int64) bool {
	return slices.ContainsFunc(v.epochs, func(e epoch) bool { return e.covers(position) })
}

// isAbandoned reports whether position lies between two epochs, or before the oldest that can
// be followed. What is stored there was left behind at a break, and no search returns it.
func (v *verifier) isAbandoned(position int64) bool {
	return position >= 0 && position < v.newestEpoch().Start && !v.isSigned(position)
}

// loadEpochs starts at the newest checkpoint, and follows each break event to the checkpoint
// before it. It does not take them from the epoch table, where an old epoch could be swapped for
// a shorter one that was also once signed. A break is read here on trust. If it was edited, it
// fails against its own leaf later.
func (v *verifier) loadEpochs() error {
	note := v.snapshot.Head.Note
	if note == "" {
		v.report.addProblem(event.Problem{Kind: event.ProblemNoCheckpoint})
		return nil
	}
	key := v.Key
	nextStart := int64(ledger.MaxPosition)
	for note != "" {
		checkpoint, valid := v.openCheckpoint(key, note, nextStart)
		if !valid {
			break
		}
		opening, err := v.openingBreak(checkpoint.Start)
		if err != nil {
			return err
		}
		v.epochs = append(v.epochs, epoch{Checkpoint: checkpoint, key: key, openingBreak: opening})
		if opening == nil {
			break
		}
		note = opening.LastGood
		nextStart = checkpoint.Start
		if previous, err := ledger.ParseVerifier(opening.PreviousKey); err == nil {
			key = previous
		}
	}
	slices.Reverse(v.epochs)
	return nil
}

// openCheckpoint checks the last checkpoint before the epoch at nextStart, and reports what is
// wrong with it.
func (v *verifier) openCheckpoint(key ledger.Verifier, note string, nextStart int64) (checkpoint ledger.Checkpoint, valid bool) {
	checkpoint, err := key.Open(note)
	if err != nil {
		v.report.addProblem(event.Problem{Kind: event.ProblemBadCheckpoint, Position: nextStart, Cause: err})
		return checkpoint, false
	}
	if checkpoint.Start >= nextStart {
		v.report.addProblem(event.Problem{Kind: event.ProblemCheckpointOutOfOrder, Position: nextStart})
		return checkpoint, false
	}
	if !slices.Contains(v.snapshot.Epochs, store.Epoch{Start: checkpoint.Start, Note: checkpoint.Note}) {
		v.report.addProblem(event.Problem{Kind: event.ProblemEpochRowDiffers, Position: checkpoint.Start})
	}
	return checkpoint, true
}

// openingBreak returns the break that began the epoch at start. It returns nil for the first
// epoch, and also for a break that cannot be read, which it reports.
func (v *verifier) openingBreak(start int64) (*ledger.Break, error) {
	if start == 0 {
		return nil, nil
	}
	opening, err := v.readBreak(start)
	if err == nil && opening == nil {
		v.report.addProblem(event.Problem{Kind: event.ProblemUnreadableBreak, Position: start})
	}
	return opening, err
}

// readBreak returns nil if there is no readable break at position.
func (v *verifier) readBreak(position int64) (*ledger.Break, error) {
	// Retention copies each break into its own event, since the break's month may be removed.
	for _, copied := range v.custody.Breaks {
		if copied.Start == position {
			return &copied, nil
		}
	}
	e, err := v.Trail.Event(v.ctx, position)
	if isUnreadable(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var found *ledger.Break
	err = v.Trail.EachBytes(v.ctx, []event.Event{*e}, func(_ int, bytes []byte, _ *store.Delivery, _ error) error {
		var parsed ledger.Break
		readable := json.Unmarshal(bytes, &parsed) == nil
		if readable && parsed.Start == position {
			found = &parsed
		}
		return nil
	})
	return found, err
}

// checkEpochTable looks for the row of an epoch that never existed. The API would try to prove
// events under it.
func (v *verifier) checkEpochTable() {
	for _, row := range v.snapshot.Epochs {
		began := slices.ContainsFunc(v.epochs, func(e epoch) bool { return e.Start == row.Start })
		if !began && !v.isAbandoned(row.Start) {
			v.report.addProblem(event.Problem{Kind: event.ProblemStrayEpochRow, Position: row.Start})
		}
	}
}

// checkOutsideCheckpoints compares the trail with the checkpoints held outside the database.
func (v *verifier) checkOutsideCheckpoints() error {
	if err := v.checkPin(); err != nil {
		return err
	}
	if v.Kept == nil {
		return nil
	}
	return v.checkKept(*v.Kept)
}

func (v *verifier) checkPin() error {
	head := v.newestEpoch()
	honoured, err := head.Honours(v.Pin, v.Trail.Tiles(v.ctx, head.Start))
	if err != nil || honoured {
		return err
	}
	if v.Pin.Trail() == head.Trail() && v.Pin.End() > head.End() {
		v.report.addDamage(event.FaultBehindPin, head.End(), v.Pin.End()-1)
	} else {
		v.report.addProblem(event.Problem{Kind: event.ProblemPinNotContained, Origin: v.Pin.Origin, Size: v.Pin.Size})
	}
	return nil
}

func (v *verifier) checkKept(kept ledger.Checkpoint) error {
	for _, e := range v.epochs {
		if e.Origin != kept.Origin {
			continue
		}
		if _, err := e.key.Open(kept.Note); err != nil {
			v.report.addProblem(event.Problem{Kind: event.ProblemBadKeptCheckpoint, Cause: err})
			return nil //nolint:nilerr // The report has it.
		}
		contained, err := e.Extends(kept, v.Trail.Tiles(v.ctx, e.Start))
		if err != nil || contained {
			return err
		}
	}
	v.report.addProblem(event.Problem{
		Kind: event.ProblemKeptNotContained, Origin: kept.Origin, Size: kept.Size, Position: kept.Start, Last: kept.End() - 1,
	})
	return nil
}
