package writer

import (
	"cairn/internal/event"
	"cairn/internal/store"
)

// probe looks up the events that may be stored already. One whose order is above
// all of its sender's cannot be, which is the usual case.
func (r *round) probe(group []*job) error {
	var keys []event.Digest
	for e := range eventsOf(group) {
		if sender := r.senders[e.SenderKey()]; !e.DedupeKey.IsZero() && (sender == nil || e.Order <= sender.HighestOrder) {
			keys = append(keys, e.DedupeKey, variantKey(e))
		}
	}
	return r.learnKnown(keys)
}

// learnKnown adds the stored events that hold those dedupe keys to r.known. A row counts only
// if the ledger vouches for it. Otherwise whoever planted or edited one could have the real
// event dropped as a duplicate.
func (r *round) learnKnown(keys []event.Digest) error {
	rows, err := r.tx.WithDedupeKeys(r.ctx, keys)
	if err != nil {
		return err
	}
	return r.eachSigned(rows, func(e *event.Event, _ []byte) {
		r.known[e.DedupeKey] = store.Known{Sum: e.DedupeSum, Position: e.Position, Redacted: e.IsRedacted()}
		r.anyRedacted = r.anyRedacted || e.IsRedacted()
	})
}
