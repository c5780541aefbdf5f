package writer

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/store"
)

// A Decision is a person's word about a sender.
type Decision struct {
	event.SenderKey
	By   string `json:"by,omitempty"`
	Note string `json:"note,omitempty"`
}

// Retire says that a sender is gone, so that its silence is no finding. It fails
// with store.ErrNotFound. Saying it again records nothing.
func (w *Writer) Retire(ctx context.Context, d Decision) error {
	return w.decide(ctx, d, "retired", func(r *round, s *store.Sender) bool {
		if s.Retired() {
			return false
		}
		s.RetiredAt, s.ReturnedAt = r.tx.Now, 0
		r.endSilence(s, event.EndedByRetirement)
		return true
	})
}

// Reinstate undoes Retire, and fails like it.
func (w *Writer) Reinstate(ctx context.Context, d Decision) error {
	return w.decide(ctx, d, "reinstated", func(_ *round, s *store.Sender) bool {
		changed := s.RetiredAt != 0
		s.RetiredAt, s.ReturnedAt = 0, 0
		return changed
	})
}

// decide records d if apply says that it has changed the sender.
func (w *Writer) decide(ctx context.Context, d Decision, change string, apply func(*round, *store.Sender) bool) error {
	d.Source, d.Sender, d.By, d.Note = event.Bound(d.Source), event.Bound(d.Sender), event.Bound(d.By), event.Clean(d.Note)
	return w.doOrRefuse(ctx, func(r *round) (refusal, err error) {
		if err := r.holdSenders([]event.SenderKey{d.SenderKey}); err != nil {
			return nil, err
		}
		if sender := r.senders[d.SenderKey]; sender == nil {
			return store.ErrNotFound, nil
		} else if apply(r, sender) {
			err = r.recordSender(change, d)
		}
		return nil, err
	})
}

func (r *round) recordSender(change string, d Decision) error {
	text := "sender " + d.Label() + " " + change
	if d.Note != "" {
		text += ": " + d.Note
	}
	return r.record(event.Event{Type: "sender." + change, Actor: d.By, Target: d.Label(), Text: text}, d)
}
