package writer

import (
	"errors"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/words"
	"cairn/internal/writer/watch"
)

var (
	// ErrWrongKey means that another key signs the trail in this database.
	ErrWrongKey = errors.New("the trail in this database is signed by another key")
	// ErrEmptyDatabase is more likely a wrong flag than a loss, so it is no break.
	ErrEmptyDatabase = errors.New("the database is empty, but the pin shows that this trail has events")
)

// A tip is a checked head and the tree under it.
type tip struct {
	checkpoint ledger.Checkpoint
	tree       *ledger.Tree
}

// consent is what an operator has allowed by a command; see Options.
type consent struct {
	oldKey *ledger.Verifier
	resume bool
	// adopt is set in the first commit of a process whose pin has never seen the rows indexed.
	adopt bool
}

// findTip sets r.tip to the stored head if that can be built on, and otherwise
// to a new epoch, so that two histories are never signed under one origin.
func (r *round) findTip(head store.Head, may consent) (*ledger.Break, error) {
	reason, err := r.judge(head, may)
	if err != nil || reason == "" {
		return nil, err
	}
	return r.breakFrom(head, reason, may)
}

// judge either sets r.tip, or says why the head cannot be built on.
func (r *round) judge(head store.Head, may consent) (ledger.Reason, error) {
	pin, key := r.w.pinned, r.w.key.Verifier
	switch {
	case head.Empty() && pin.End() == 0:
		r.startEpoch(0)
		return "", nil
	case head.Empty() && may.resume:
		return ledger.DatabaseLost, nil
	case head.Empty():
		return "", fmt.Errorf("%w (%s, up to position %d); check --database and --data, or restore the database. "+
			"If it is lost for good, run `cairn ledger resume`", ErrEmptyDatabase, r.w.pin, pin.End()-1)
	}

	tiles := r.tx.Tiles(r.ctx, head.Start)
	r.tip = r.w.tip
	if r.tip == nil || r.tip.checkpoint.Note != head.Note || r.tip.checkpoint.Start != head.Start {
		c, signed := open(head.Epoch, key)
		switch {
		case !signed && may.oldKey != nil:
			return ledger.KeyReplaced, nil
		case !signed && head.KeyHint != "" && head.KeyHint != key.String():
			return "", fmt.Errorf("%w, %q; give that key with --key-file. If it is lost, run `cairn ledger replace-key`",
				ErrWrongKey, check.Brief(head.KeyHint))
		case !signed:
			return ledger.BadHead, nil
		}
		tree, err := ledger.OpenTree(c, tiles)
		if errors.Is(err, ledger.ErrBadTile) {
			return ledger.BadHead, nil
		} else if err != nil {
			return "", err
		}
		r.tip = &tip{c, tree}
	}

	if honoured, err := r.tip.checkpoint.Honours(pin, tiles); err != nil || !honoured {
		return ledger.BehindPin, err
	}
	if pin.End() > 0 && pin.Origin != r.tip.checkpoint.Origin {
		overwritten, err := r.pinWasOverwritten()
		if err != nil || overwritten {
			return ledger.BehindPin, err
		}
	}
	if head.End > r.tip.checkpoint.End() {
		return ledger.UnsignedRows, nil
	}
	return "", nil
}

func open(e store.Epoch, key ledger.Verifier) (ledger.Checkpoint, bool) {
	c, err := key.Open(e.Note)
	return c, err == nil && c.Start == e.Start
}

func (r *round) startEpoch(start int64) {
	r.tip = &tip{ledger.Checkpoint{Origin: r.w.key.NewOrigin(start), Start: start}, &ledger.Tree{}}
}

// breakFrom starts an epoch above every position that is stored, signed or pinned.
func (r *round) breakFrom(head store.Head, reason ledger.Reason, may consent) (*ledger.Break, error) {
	b, key := &ledger.Break{Reason: reason, Pin: r.w.pinned.Note}, r.w.key.Verifier
	if reason == ledger.KeyReplaced {
		key, b.PreviousKey = *may.oldKey, may.oldKey.String()
	}
	good, err := r.lastGood(key)
	if err != nil {
		return nil, err
	}
	b.LastGood, b.Start = good.Note, max(head.End, min(head.Start, ledger.MaxPosition)+1, good.End(), r.w.pinned.End())
	if b.Start >= ledger.MaxPosition {
		return nil, errors.New("a row at an impossibly high position leaves no room for events; remove it from the database")
	}
	if b.Unsigned, err = r.tx.CountRows(r.ctx, good.End(), b.Start); err != nil {
		return nil, err
	}
	if reason == ledger.BehindPin && good.Note != r.w.pinned.Note {
		lost, err := r.findLoss()
		if err != nil {
			return nil, err
		}
		if lost.first < good.End() {
			b.LostFrom, b.MaybeEarlier = &lost.first, lost.maybeEarlier
		}
	}
	r.startEpoch(b.Start)
	return b, nil
}

// lastGood returns the furthest signed checkpoint that the database holds. That
// is the pin if only the stored checkpoint was spoilt, which is then put right.
func (r *round) lastGood(key ledger.Verifier) (good ledger.Checkpoint, err error) {
	epochs, err := r.tx.Epochs(r.ctx)
	if err != nil {
		return good, err
	}
	for _, e := range epochs {
		if c, signed := open(e, key); signed {
			good = c
		}
	}
	pin, signed := open(store.Epoch{Start: r.w.pinned.Start, Note: r.w.pinned.Note}, key)
	if !signed || pin.End() <= good.End() {
		return good, nil
	}
	if _, err := ledger.OpenTree(pin, r.tx.Tiles(r.ctx, pin.Start)); errors.Is(err, ledger.ErrBadTile) {
		return good, nil
	} else if err != nil {
		return good, err
	}
	return pin, r.tx.PutCheckpoint(r.ctx, pin, nil)
}

// recordBreak records the event that starts a new epoch, and reports the finding about it.
func (r *round) recordBreak(b ledger.Break) error {
	summary := b.Summary()
	place := event.BreakPlace{Position: b.Start, Reason: b.Reason}
	tally := check.AddToTally(r.states.of(watch.Own), event.KindLedgerBreak, place)
	fact := event.LedgerBreaks{Tally: tally, Last: summary}
	r.reports.add(watch.Own, source.Report{Kind: event.KindLedgerBreak, Fact: fact, Worse: true})
	return r.record(event.Event{Type: ledger.BreakType, Text: words.Break(summary)}, b)
}
