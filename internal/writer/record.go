package writer

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/segment"
	"cairn/internal/source"
)

// An Own is one of Cairn's own events that arises outside the writer. Its ID and
// OccurredAt identify it.
type Own struct {
	event.Event
	// JSON is the event's bytes, on one line.
	JSON []byte
}

// Secret returns a key for the purpose that label names. It is the same on every instance,
// until the signing key is replaced.
func (w *Writer) Secret(label string) []byte { return w.key.Derive(label) }

// Record appends events to the source cairn, as one delivery. After an error it
// is safe to give them again: those that were stored after all are duplicates.
func (w *Writer) Record(ctx context.Context, own []Own) error {
	d := &event.Delivery{Source: event.Own, Kind: event.Own, Via: event.ViaInternal}
	events := make([]source.Event, len(own))
	for i, o := range own {
		o.Sender, o.Span = event.Own, event.Span{Start: len(d.Body), Length: len(o.JSON)}
		events[i] = source.Event{Event: o.Event, Identity: o.ID, Order: int64(o.OccurredAt)}
		d.Body = append(append(d.Body, o.JSON...), '\n')
	}
	b := w.Prepare(d, events, nil)
	keys := make([]segment.Sought, len(b.events))
	for i := range b.events {
		keys[i] = segment.Sought{SenderKey: b.events[i].SenderKey(), Key: b.events[i].DedupeKey}
	}
	// A task, where Submit would make Cairn a sender that could fall silent.
	return w.do(ctx, func(r *round) error {
		if err := r.learnKnown(keys); err != nil {
			return err
		}
		r.place(b)
		return nil
	})
}
