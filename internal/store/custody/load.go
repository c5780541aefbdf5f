package custody

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// Load reads a trail's State. It takes the events on trust, and passes over one that it
// cannot read; verify is what checks them.
func Load(ctx context.Context, trail *store.Reader) (*State, error) {
	epochs, err := trail.Epochs(ctx)
	if err != nil {
		return nil, err
	}
	return LoadUnder(ctx, trail, epochs)
}

// LoadUnder is Load, of only the events that those epochs cover.
func LoadUnder(ctx context.Context, trail *store.Reader, epochs []store.Epoch) (*State, error) {
	events, err := trail.CustodyEvents(ctx)
	if err != nil {
		return nil, err
	}
	var checkpoints []ledger.Checkpoint
	for _, e := range epochs {
		c, _ := ledger.ParseCheckpoint(e.Note)
		checkpoints = append(checkpoints, c)
	}
	last := int64(-1)
	events = slices.DeleteFunc(events, func(e event.Event) bool {
		if slices.ContainsFunc(checkpoints, func(c ledger.Checkpoint) bool { return e.Position < c.End() }) {
			last = e.Position
		}
		return !slices.ContainsFunc(checkpoints, func(c ledger.Checkpoint) bool { return c.Start <= e.Position && e.Position < c.End() })
	})
	for i, e := range slices.Backward(events) {
		if e.Type == Dropped || e.Type == Archived {
			events = events[i:]
			break
		}
	}
	bodies := make([][]byte, len(events))
	err = trail.EachBytes(ctx, events, func(i int, bytes []byte, _ *store.Delivery, _ error) error {
		bodies[i] = slices.Clone(bytes)
		return nil
	})
	s := &State{}
	for i, e := range events {
		s.Apply(e.Type, bodies[i])
		s.Read = append(s.Read, e.Position)
	}
	s.Last = last
	s.mergeRedactions()
	return s, err
}

// Apply takes in the next custody event, of that type and with those bytes.
func (s *State) Apply(kind string, body []byte) {
	switch kind {
	case Dropped, Archived:
		with(body, func(whole State) { *s = whole })
	case Restored:
		with(body, s.PutMonth)
	case Placed:
		with(body, func(h Hold) { s.Holds = append(s.Holds, h) })
	case Lifted:
		with(body, func(h Hold) { s.Holds = slices.DeleteFunc(s.Holds, func(each Hold) bool { return each.ID == h.ID }) })
	case Redacted:
		with(body, func(r Redaction) { s.Redactions = append(s.Redactions, r) })
	}
}

func with[T any](body []byte, use func(T)) {
	var value T
	if json.Unmarshal(body, &value) == nil {
		use(value)
	}
}

// A Cache makes Load one small query while nothing changes.
type Cache struct {
	Trail *store.Reader

	mu    sync.Mutex
	last  int64
	state *State
}

// Get returns the present State, which the caller must not change.
func (c *Cache) Get(ctx context.Context) (*State, error) {
	last, err := c.Trail.LastCustodyEvent(ctx)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.state == nil || c.last != last {
		state, err := Load(ctx, c.Trail)
		if err != nil {
			return nil, err
		}
		c.state, c.last = state, last
	}
	return c.state, nil
}
