package writer

import "cairn/internal/event"

// probe looks up the events that may be stored already. One whose order is above
// all of its sender's cannot be, which is the usual case.
func (r *round) probe(group []*job) (err error) {
	var keys []event.Digest
	for e := range eventsOf(group) {
		if sender := r.senders[e.SenderKey()]; !e.DedupeKey.IsZero() && (sender == nil || e.Order <= sender.HighestOrder) {
			keys = append(keys, e.DedupeKey, variantKey(e))
		}
	}
	r.known, err = r.tx.Known(r.ctx, keys)
	for _, k := range r.known {
		r.anyRedacted = r.anyRedacted || k.Redacted
	}
	return err
}
