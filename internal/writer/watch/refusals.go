package watch

import (
	"maps"
	"slices"
	"sync"
	"time"

	"cairn/internal/event"
	"cairn/internal/store"
)

// Refusals holds the refused credentials that this instance has counted and no
// tick has stored yet. A stranger can thus cause no commit, and use no more
// memory than an entry for each configured source. The zero value is ready.
type Refusals struct {
	mu sync.Mutex
	// sealed is on its way to the store. It stays the same until it is surely there,
	// so that its LastAt tells whether it has arrived.
	sealed, fresh map[string]store.Refusals
}

// Add counts a refusal for a configured source.
func (r *Refusals) Add(source, peer, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.fresh == nil {
		r.fresh = map[string]store.Refusals{}
	}
	r.fresh[source] = r.fresh[source].Plus(store.Refusals{
		Source: source, Count: 1, LastAt: event.At(time.Now()), LastReason: event.Bound(reason), LastPeer: event.Bound(peer),
	})
}

// Held reports whether there is anything to flush.
func (r *Refusals) Held() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.sealed)+len(r.fresh) > 0
}

// Flush passes counts to put. If that fails, the next Flush passes the same
// again. Calls must not overlap.
func (r *Refusals) Flush(put func([]store.Refusals) error) error {
	r.mu.Lock()
	if len(r.sealed) == 0 {
		r.sealed, r.fresh = r.fresh, nil
	}
	counts := slices.Collect(maps.Values(r.sealed))
	r.mu.Unlock()
	if err := put(counts); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sealed = nil
	return nil
}

// Total adds what is held here to the stored counts that read returns, so that a
// wrong secret shows at once.
func (r *Refusals) Total(read func() (map[string]store.Refusals, error)) (map[string]store.Refusals, error) {
	r.mu.Lock()
	held := slices.AppendSeq(slices.Collect(maps.Values(r.sealed)), maps.Values(r.fresh))
	r.mu.Unlock()
	total, err := read()
	if err != nil {
		return nil, err
	}
	for _, more := range held {
		// One that is no newer may have been stored since it was copied.
		if more.LastAt > total[more.Source].LastAt {
			total[more.Source] = total[more.Source].Plus(more)
		}
	}
	return total, nil
}
