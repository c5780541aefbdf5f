package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// An epoch is a checkpoint to which the key leads.
type epoch struct {
	ledger.Checkpoint
	key ledger.Verifier
	// broken is the epoch's first event, unless it is the first epoch.
	broken *ledger.Break
}

// chain returns the epochs, oldest first. It starts at the head and follows each
// break event to the checkpoint before, so that an old epoch cannot be swapped
// for a shorter one that was also once signed. A break is read here on trust; if
// it was edited, its own leaf fails later.
func (v *verifier) chain(snap store.Snapshot) (epochs []epoch, err error) {
	defer func() { slices.Reverse(epochs) }()
	if snap.Head.Note == "" {
		v.report.problem("the database holds no checkpoint")
		return nil, nil
	}
	key, note, below := v.Key, snap.Head.Note, int64(ledger.MaxPosition)
	for note != "" {
		c, err := key.Open(note)
		if err == nil && c.Start >= below {
			err = errors.New("out of order")
		}
		if err != nil {
			v.report.problem("%s is %v; either the key is the wrong one or the checkpoint was changed", describe(below), err)
			return epochs, nil
		}
		if !slices.Contains(snap.Epochs, store.Epoch{Start: c.Start, Note: c.Note}) {
			v.report.problem("the epoch table does not hold the last checkpoint of the epoch at position %d", c.Start)
		}
		epochs = append(epochs, epoch{Checkpoint: c, key: key})
		if c.Start == 0 {
			break
		}
		b, err := v.readBreak(c.Start)
		if err != nil {
			return nil, err
		} else if b == nil {
			v.report.problem("the ledger_break at position %d cannot be read, so nothing before it is proven", c.Start)
			break
		}
		epochs[len(epochs)-1].broken, note, below = b, b.LastGood, c.Start
		if previous, err := ledger.ParseVerifier(b.PreviousKey); err == nil {
			key = previous
		}
	}
	return epochs, nil
}

// checkEpochTable looks for a row of an epoch that never was. The API would try to prove
// events under it.
func (v *verifier) checkEpochTable(epochs []epoch, table []store.Epoch) {
	for _, row := range table {
		began := slices.ContainsFunc(epochs, func(e epoch) bool { return e.Start == row.Start })
		if !began && !abandoned(epochs, row.Start) {
			v.report.problem("the epoch table has a row for position %d, where no epoch began; remove it", row.Start)
		}
	}
}

func describe(below int64) string {
	if below == ledger.MaxPosition {
		return "the database's checkpoint"
	}
	return fmt.Sprintf("the last checkpoint before position %d", below)
}

// readBreak returns nil if there is no readable break at position.
func (v *verifier) readBreak(position int64) (b *ledger.Break, err error) {
	for _, restated := range v.custody.Breaks {
		if restated.Start == position {
			return &restated, nil
		}
	}
	e, err := v.Trail.Event(v.ctx, position)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	err = v.Trail.EachBytes(v.ctx, []event.Event{*e}, func(_ int, bytes []byte, _ *store.Delivery, _ error) error {
		if read := new(ledger.Break); json.Unmarshal(bytes, read) == nil && read.Start == position {
			b = read
		}
		return nil
	})
	return b, err
}

// checkOutside compares the trail with the checkpoints held outside the database.
func (v *verifier) checkOutside(epochs []epoch) error {
	head := epochs[len(epochs)-1]
	honoured, err := head.Honours(v.Pin, v.Trail.Tiles(v.ctx, head.Start))
	switch {
	case err != nil:
		return err
	case honoured:
	case v.Pin.Trail() == head.Trail() && v.Pin.End() > head.End():
		v.report.damage(BehindPin, head.End(), v.Pin.End()-1)
	default:
		v.report.problem("the database's history does not contain the pinned checkpoint, %s at size %d", v.Pin.Origin, v.Pin.Size)
	}
	if v.Kept == nil {
		return nil
	}
	for _, e := range epochs {
		if e.Origin != v.Kept.Origin {
			continue
		}
		if _, err := e.key.Open(v.Kept.Note); err != nil {
			v.report.problem("the given checkpoint is %v", err)
			return nil
		}
		if contained, err := e.Extends(*v.Kept, v.Trail.Tiles(v.ctx, e.Start)); contained || err != nil {
			return err
		}
	}
	v.report.problem("the trail does not contain the given checkpoint, %s at size %d, which covers positions %d to %d",
		v.Kept.Origin, v.Kept.Size, v.Kept.Start, v.Kept.End()-1)
	return nil
}
