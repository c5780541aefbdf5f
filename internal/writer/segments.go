package writer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/words"
)

var (
	// ErrResealed means that some events were sealed while a change to them was being prepared.
	ErrResealed = errors.New("the events were sealed meanwhile; try again")
	// ErrUnvouched means that no segment may change, because the catalogue or the row index is damaged.
	ErrUnvouched = errors.New("the list of segments cannot be checked; acknowledge the damage finding about the tables first")
)

// A Basis is the trail that a draft was checked against.
type Basis struct {
	Head ledger.Checkpoint
	// LastCustody is the position of the newest custody event.
	LastCustody int64
}

// Seal stores a segment of events that are in none yet, and the event that records it. It fails
// with ErrOvertaken if a failover has lost the history that the draft was checked against. The
// draft could then stand in for other events, whose rows would be pruned.
func (w *Writer) Seal(ctx context.Context, basis Basis, draft *segment.Draft) error {
	unsealed := func(c *store.Catalogue) bool { return len(c.Overlapping(draft.Segment.First, draft.Segment.Last)) == 0 }
	return w.doOrRefuse(ctx, func(r *round) (refusal, err error) {
		contained, err := r.contains(basis.Head)
		if err != nil || !contained {
			return ErrOvertaken, err
		}
		return r.rewrite(basis.LastCustody, unsealed, func(_ context.Context, e Erasure) error { return e.PutSegment(draft) })
	})
}

// Rewrite is Erase, for a change that was prepared from the catalogue. It fails with ErrResealed
// unless stillApplies is true of the catalogue under the lock.
func (w *Writer) Rewrite(ctx context.Context, lastCustody int64, stillApplies func(*store.Catalogue) bool, change func(context.Context, Erasure) error) error {
	return w.doOrRefuse(ctx, func(r *round) (refusal, err error) { return r.rewrite(lastCustody, stillApplies, change) })
}

func (r *round) rewrite(lastCustody int64, stillApplies func(*store.Catalogue) bool, change func(context.Context, Erasure) error) (refusal, err error) {
	newest, custodyErr := r.tx.LastCustodyEvent(r.ctx)
	catalogue, catalogueErr := r.tx.Catalogue(r.ctx)
	intact, intactErr := r.tx.CatalogueIsIntact(r.ctx)
	switch err := errors.Join(custodyErr, catalogueErr, intactErr); {
	case err != nil:
		return nil, err
	case newest != lastCustody:
		return ErrOvertaken, nil
	case !intact:
		return ErrUnvouched, nil
	case !stillApplies(catalogue):
		return ErrResealed, nil
	}
	return nil, change(r.ctx, Erasure{r.tx, r})
}

// PutSegment stores a draft in place of the segment that it replaces, if any, and records that.
func (e Erasure) PutSegment(draft *segment.Draft) error {
	r, s := e.round, draft.Segment
	s.ID = r.next()
	if s.Replaces != 0 {
		if err := r.tx.RemoveSegment(r.ctx, s.Replaces); err != nil {
			return err
		}
	}
	if err := r.tx.PutSegment(r.ctx, s, draft.Files[store.EventsFile], draft.Files[store.IndexOfEvents]); err != nil {
		return err
	}
	text := words.SegmentSealed(s.First, s.Last, s.Replaces != 0)
	return r.record(event.Event{Type: store.SealedType, Target: fmt.Sprintf("%d-%d", s.First, s.Last), Text: text}, s)
}

// eachFindingChange is the round's store.FindingChanges. It passes over what it cannot read.
func (r *round) eachFindingChange(visit func(bytes []byte)) error {
	visitBytes := func(_ int, bytes []byte, _ *store.Delivery, _ error) error {
		visit(bytes)
		return nil
	}
	rows, err := r.tx.FindingRows(r.ctx)
	if err != nil {
		return err
	}
	if err := r.tx.EachRowBytes(r.ctx, rows, visitBytes); err != nil {
		return err
	}
	catalogue, err := r.tx.Catalogue(r.ctx)
	if err != nil {
		return err
	}
	for i := range catalogue.Segments {
		file := segment.InDatabase(r.tx, &catalogue.Segments[i], r.w)
		var changes []event.Event
		err := file.WalkSource(r.ctx, event.Own, func(e *event.Event) error {
			if strings.HasPrefix(e.Type, event.FindingType) {
				changes = append(changes, *e)
			}
			return nil
		})
		if err != nil && !errors.Is(err, segment.ErrDamaged) {
			return err
		}
		if err := file.EachBytes(r.ctx, changes, visitBytes); err != nil {
			return err
		}
	}
	return nil
}
