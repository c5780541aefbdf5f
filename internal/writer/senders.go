package writer

import (
	"iter"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/store"
	"cairn/internal/writer/watch"
)

func eventsOf(group []*job) iter.Seq[*source.Event] {
	return func(yield func(*source.Event) bool) {
		for _, j := range group {
			for i := 0; j.batch != nil && i < len(j.batch.events); i++ {
				if !yield(&j.batch.events[i]) {
					return
				}
			}
		}
	}
}

// anonymous reports whether nothing says who sent e. That makes no sender, which
// could only go on to fall silent.
func anonymous(e *source.Event) bool {
	return e.Sender == "" && e.Type == event.Unreadable && e.Order == 0
}

// loadSenders fills r.senders with a row, stored or new, for each sender in the
// group.
func (r *round) loadSenders(group []*job) error {
	var keys []event.SenderKey
	for e := range eventsOf(group) {
		if key := e.SenderKey(); r.senders[key] == nil && !anonymous(e) {
			r.senders[key] = &store.Sender{SenderKey: key, FirstSeenAt: r.tx.Now}
			keys = append(keys, key)
		}
	}
	stored, err := r.tx.SendersAmong(r.ctx, keys)
	if len(r.tx.Mismatches()) > 0 {
		// A sender that seems new may be one whose row was tampered with.
		for _, key := range keys {
			r.senders[key].HighestOrder = store.UnknownOrder
		}
	}
	for i := range stored {
		r.senders[stored[i].SenderKey] = &stored[i]
	}
	return err
}

// bySender splits a placed batch into arrivals.
func (r *round) bySender(b *Batch, arrived []source.Arrived) []arrival {
	var arrivals []arrival
	index := map[string]int{}
	for _, a := range arrived {
		i, ok := index[a.Sender]
		if !ok {
			i, index[a.Sender] = len(arrivals), len(arrivals)
			arrivals = append(arrivals, arrival{source.Arrival{SenderKey: a.SenderKey(), Via: b.delivery.Via, At: r.tx.Now}, b.checker, b.token})
		}
		arrivals[i].Events = append(arrivals[i].Events, a)
	}
	return arrivals
}

// hear counts an arrival for its sender. Any but an import is a sign of life.
func (r *round) hear(a arrival) error {
	sender := r.senders[a.SenderKey]
	if sender == nil {
		return nil
	}
	sender.Events += int64(summarise(a.Events).Stored)
	heartbeat := sender.Heartbeat
	for _, e := range a.Events {
		if e.Heartbeat > 0 {
			heartbeat = min(e.Heartbeat, watch.MaxHeartbeat)
		} else {
			sender.HighestOrder = max(sender.HighestOrder, e.Order)
		}
	}
	if a.Via == event.ViaImport {
		return nil
	}
	r.endSilence(sender, event.EndedByDelivery)
	sender.LastSeenAt, sender.SeenUptime = a.At, watch.Uptime(r.clock, a.At)
	sender.Token, sender.Heartbeat = a.token, heartbeat
	if !sender.Retired() {
		return nil
	}
	sender.ReturnedAt = a.At
	return r.recordSender("returned", Decision{SenderKey: a.SenderKey})
}

// holdSenders adds those of the senders that exist to r.senders, which is
// written back. A row that is there already is newer than the stored one.
func (r *round) holdSenders(keys []event.SenderKey) error {
	stored, err := r.tx.SendersAmong(r.ctx, keys)
	for i := range stored {
		if r.senders[stored[i].SenderKey] == nil {
			r.senders[stored[i].SenderKey] = &stored[i]
		}
	}
	return err
}
