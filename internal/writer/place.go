package writer

import (
	"cmp"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/source"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/store/frames"
)

// place drops a batch's duplicates, and gives the other events their positions.
// A delivery with no new event is not stored.
func (r *round) place(b *Batch) []source.Arrived {
	copies := r.recognise(b)
	first, d := r.next(), r.withoutRedacted(b, copies)
	arrived := make([]source.Arrived, len(b.events))
	for i := range b.events {
		if original, redacted := copies[i]; redacted {
			arrived[i] = source.Arrived{Event: &b.events[i], Novelty: source.Duplicate, StoredAt: original}
			continue
		}
		a, key := r.classify(&b.events[i])
		arrived[i] = a
		if a.Novelty == source.Duplicate {
			continue
		}
		row := a.Event.Event
		row.Position, row.Delivery, row.Month, row.DedupeKey = a.StoredAt, first, r.month, key
		row.ReceivedAt, row.OccurredAt = r.tx.Now, cmp.Or(row.OccurredAt, r.tx.Now)
		r.rows = append(r.rows, store.Row{Event: &row, JSONB: b.prepared[i].jsonb})
		r.leaves = append(r.leaves, leaf{&b.prepared[i].hash, &d.Seal})
	}
	if r.next() > first {
		d.Position, d.ReceivedAt, d.Month = first, r.tx.Now, r.month
		r.deliveries = append(r.deliveries, &d)
	}
	return arrived
}

// classify compares e with what is stored, this round's events included, and
// claims the key under which it will be indexed. A differing event is stored
// too, or whoever used an id first could suppress the real event.
func (r *round) classify(e *source.Event) (source.Arrived, event.Digest) {
	a, key := source.Arrived{Event: e, StoredAt: r.next()}, e.DedupeKey
	if e.Heartbeat > 0 {
		return source.Arrived{Event: e, Novelty: source.Duplicate, StoredAt: -1}, key
	}
	if key.IsZero() {
		return a, key
	}
	holder, taken := r.known[key]
	for _, stored := range []store.Known{holder, r.known[variantKey(e)]} {
		if stored.Sum == e.DedupeSum {
			return source.Arrived{Event: e, Novelty: source.Duplicate, StoredAt: stored.Position}, key
		}
	}
	if taken {
		a.Novelty, a.Rival, key = source.Differing, holder.Position, variantKey(e)
	}
	r.known[key] = store.Known{Sum: e.DedupeSum, Position: a.StoredAt}
	return a, key
}

func summarise(arrived []source.Arrived) (result Result) {
	for _, a := range arrived {
		switch {
		case a.Heartbeat > 0:
		case a.Novelty == source.Duplicate:
			result.Duplicates++
		default:
			result.Stored++
		}
	}
	return result
}

// withoutRedacted returns b's delivery, with each copy of a redacted event blanked. Those
// are duplicates, and so no events, but their bytes would be stored with the rest of the body.
func (r *round) withoutRedacted(b *Batch, copies map[int]int64) store.Delivery {
	d := b.delivery
	if !r.anyRedacted && len(copies) == 0 {
		return d
	}
	var spans []event.Span
	for i := range b.events {
		e := &b.events[i]
		_, redacted := copies[i]
		// A row that was redacted under format 1 has no marks, but still has its dedupe key.
		for _, k := range []store.Known{r.known[e.DedupeKey], r.known[variantKey(e)]} {
			redacted = redacted || k.Redacted && k.Sum == e.DedupeSum
		}
		if redacted && e.Span.Length > 0 {
			spans = append(spans, e.Span)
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
	headers := custody.KeptHeaders(d.Headers)
	headers.Set(event.HeaderBlanked, "true")
	d.Headers = headers.Encode()
	d.Seal = ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, body)
	d.Packed, d.Frames = frames.Pack(body)
	return d
}
