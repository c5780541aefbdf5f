package writer

import (
	"iter"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/store"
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
	for i := range stored {
		r.senders[stored[i].SenderKey] = &stored[i]
	}
	return err
}

// bySender splits a placed batch into arrivals, and counts each for its sender.
func (r *round) bySender(b *Batch, arrived []source.Arrived) []arrival {
	var arrivals []arrival
	index := map[string]int{}
	for _, a := range arrived {
		i, ok := index[a.Sender]
		if !ok {
			i, index[a.Sender] = len(arrivals), len(arrivals)
			arrivals = append(arrivals, arrival{source.Arrival{SenderKey: a.SenderKey(), Via: b.delivery.Via, At: r.tx.Now}, b.checker})
		}
		arrivals[i].Events = append(arrivals[i].Events, a)
	}
	for _, a := range arrivals {
		if sender := r.senders[a.SenderKey]; sender != nil {
			count(sender, a.Arrival, b.token)
		}
	}
	return arrivals
}

func count(sender *store.Sender, a source.Arrival, token string) {
	sender.Events += int64(summarise(a.Events).Stored)
	for _, e := range a.Events {
		sender.HighestOrder = max(sender.HighestOrder, e.Order)
	}
	if a.Via != event.ViaImport {
		sender.LastSeenAt, sender.Token = a.At, token
	}
}
