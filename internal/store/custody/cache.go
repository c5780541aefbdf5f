package custody

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"cairn/internal/event"
	"cairn/internal/store"
)

// A Cache keeps the last State that it loaded. While no custody event is added, Get costs one
// small query.
type Cache struct {
	Trail   *store.Reader
	loading sync.Mutex
	loaded  atomic.Pointer[loadedState]
}

// A loadedState is a State, with the trail's newest custody row and its number of epochs at the time.
type loadedState struct {
	*State
	last   int64
	epochs int
}

// AsOf returns the State whose newest custody event is at last, if that is the one in memory.
// Otherwise it returns the present one.
func (c *Cache) AsOf(ctx context.Context, last int64) (*State, error) {
	if loaded := c.loaded.Load(); loaded != nil && loaded.Last == last {
		return loaded.State, nil
	}
	return c.Get(ctx)
}

// Get returns the present State, which the caller must not change.
func (c *Cache) Get(ctx context.Context) (*State, error) {
	if state, _, err := c.ifPresent(ctx); state != nil || err != nil {
		return state, err
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	// Another caller may have loaded it meanwhile.
	state, last, err := c.ifPresent(ctx)
	if state != nil || err != nil {
		return state, err
	}
	epochs, err := c.Trail.Epochs(ctx)
	if err != nil {
		return nil, err
	}
	state, err = c.withNewRedactions(ctx, epochs)
	if state == nil && err == nil {
		state, err = LoadUnder(ctx, c.Trail, epochs)
	}
	if err != nil {
		return nil, err
	}
	c.loaded.Store(&loadedState{State: state, last: max(last, state.Last), epochs: len(epochs)})
	return state, nil
}

// ifPresent returns the State in memory, or nil if that is out of date. last is the newest custody event.
func (c *Cache) ifPresent(ctx context.Context) (state *State, last int64, err error) {
	last, err = c.Trail.LastCustodyEvent(ctx)
	if loaded := c.loaded.Load(); err == nil && loaded != nil && loaded.last == last {
		return loaded.State, last, nil
	}
	return nil, last, err
}

// withNewRedactions brings the State in memory up to date, if only redactions have been added. Those
// come by the thousand. After any other change it returns nil, and all is read again.
func (c *Cache) withNewRedactions(ctx context.Context, epochs []store.Epoch) (*State, error) {
	loaded := c.loaded.Load()
	if loaded == nil || loaded.epochs != len(epochs) {
		return nil, nil
	}
	events, err := c.Trail.CustodyEvents(ctx, loaded.Last+1)
	if err != nil {
		return nil, err
	}
	events, last := signedEvents(events, epochs)
	if len(events) == 0 || slices.ContainsFunc(events, func(e event.Event) bool { return e.Type != Redacted }) {
		return nil, nil
	}
	return loaded.after(ctx, c.Trail, events, last)
}
