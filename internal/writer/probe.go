package writer

import (
	"cairn/internal/event"
	"cairn/internal/segment"
	"cairn/internal/store"
)

// probe looks up the events that may be stored already. One whose order is above
// all of its sender's cannot be, which is the usual case.
func (r *round) probe(group []*job) error {
	var keys []segment.Sought
	for e := range eventsOf(group) {
		if sender := r.senders[e.SenderKey()]; !e.DedupeKey.IsZero() && (sender == nil || e.Order <= sender.HighestOrder) {
			keys = append(keys, segment.Sought{SenderKey: e.SenderKey(), Key: e.DedupeKey}, segment.Sought{SenderKey: e.SenderKey(), Key: variantKey(e)})
		}
	}
	return r.learnKnown(keys)
}

// learnKnown adds the stored events that hold those dedupe keys to r.known. A row counts only
// if the ledger vouches for it. Otherwise whoever planted or edited one could have the real
// event dropped as a duplicate.
// The events of a segment were checked when they were sealed.
func (r *round) learnKnown(sought []segment.Sought) error {
	if len(sought) == 0 {
		return nil
	}
	learn := func(e *event.Event) {
		r.known[e.DedupeKey] = store.Known{Sum: e.DedupeSum, Position: e.Position, Redacted: e.IsRedacted()}
		r.anyRedacted = r.anyRedacted || e.IsRedacted()
	}
	catalogue, err := r.tx.Catalogue(r.ctx)
	if err != nil {
		return err
	}
	if err := segment.FindKeys(r.ctx, r.tx, catalogue, r.w, sought, learn); err != nil {
		return err
	}
	keys := make([]event.Digest, len(sought))
	for i, s := range sought {
		keys[i] = s.Key
	}
	rows, err := r.tx.WithDedupeKeys(r.ctx, keys)
	if err != nil {
		return err
	}
	return r.eachSigned(rows, func(e *event.Event, _ []byte) { learn(e) })
}
