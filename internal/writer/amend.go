package writer

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/frames"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// Amend runs change under the lock, so that what it does to the tables and what it records
// of that are one commit. It may run more than once.
func (w *Writer) Amend(ctx context.Context, change func(context.Context, *store.Tx, Moment) error) error {
	return w.do(ctx, func(r *round) error { return change(r.ctx, r.tx, r.moment()) })
}

// ErrOvertaken means that a hold, a redaction or a retention event came in between.
var ErrOvertaken = errors.New("a hold, a redaction or a retention event was recorded meanwhile; try again")

// AmendAfter is Amend, unless the newest custody event is no longer the one at last.
func (w *Writer) AmendAfter(ctx context.Context, last int64, change func(context.Context, *store.Tx, Moment) error) error {
	var refusal error
	err := w.Amend(ctx, func(ctx context.Context, tx *store.Tx, m Moment) error {
		newest, err := tx.LastCustodyEvent(ctx)
		if refusal = nil; err != nil {
			return err
		} else if newest != last {
			refusal = ErrOvertaken
			return nil
		}
		return change(ctx, tx, m)
	})
	if err != nil {
		return err
	}
	return refusal
}

// withoutRedacted returns b's delivery, with each copy of a redacted event blanked. Those
// are duplicates, and so no events, but their bytes would be stored with the rest of the body.
func (r *round) withoutRedacted(b *Batch) store.Delivery {
	d := b.delivery
	if !r.anyRedacted {
		return d
	}
	var spans []event.Span
	for i := range b.events {
		e := &b.events[i]
		for _, k := range []store.Known{r.known[e.DedupeKey], r.known[variantKey(e)]} {
			if k.Redacted && k.Sum == e.DedupeSum && e.Span.Length > 0 {
				spans = append(spans, e.Span)
			}
		}
	}
	if len(spans) == 0 {
		return d
	}
	body, err := d.Frames.Unpack(nil, d.Packed, d.Size)
	if err != nil {
		panic(err) // this process packed it
	}
	for _, span := range spans {
		span.Blank(body)
	}
	if d.Headers != "" {
		d.Headers += "&"
	}
	d.Headers += event.HeaderBlanked + "=true"
	d.Seal = ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, body)
	d.Packed, d.Frames = frames.Pack(body)
	return d
}
