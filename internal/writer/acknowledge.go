package writer

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/store"
)

// ErrFindingChanged means that a finding is no longer as the person saw it.
var ErrFindingChanged = errors.New("the finding has changed since it was read")

// An Acknowledgement is a person's word that they have dealt with a finding.
type Acknowledgement struct {
	Finding  int64
	By, Note string
	// Seen, if set, is the finding's Position when they read it.
	Seen *int64
}

// Acknowledge records a. Acknowledging a resolved finding adds the note and
// leaves it resolved. It fails with store.ErrNotFound or ErrFindingChanged.
func (w *Writer) Acknowledge(ctx context.Context, a Acknowledgement) error {
	a.By, a.Note = event.Bound(a.By), event.Clean(a.Note)
	return w.doOrRefuse(ctx, func(r *round) (refusal, err error) {
		f, err := r.tx.Finding(r.ctx, a.Finding)
		if changed := r.findings[a.Finding]; changed != nil {
			f = *changed
		}
		switch {
		case errors.Is(err, store.ErrNotFound):
			return err, nil
		case err != nil:
			return nil, err
		case r.broke && f.Kind == event.KindLedgerBreak:
			// An acknowledgement covers every break below it, and nobody has seen this one.
			return ErrFindingChanged, nil
		case f.State != event.Open && f.AcknowledgedBy == a.By && f.Note == a.Note:
			return nil, nil
		case a.Seen != nil && *a.Seen != f.Position:
			return ErrFindingChanged, nil
		case f.SenderKey == store.TablesSubject && f.State != event.Resolved:
			return r.repairTables(a)
		}
		if f.State == event.Open {
			f.State = event.Acknowledged
		}
		f.AcknowledgedBy, f.Note = a.By, a.Note
		return nil, r.change(f, "acknowledged", a.By)
	})
}
