package custody

import (
	"context"
	"encoding/json"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// A Reader is the part of the store that a State is loaded from.
type Reader interface {
	EventReader
	Epochs(ctx context.Context) ([]store.Epoch, error)
}

// An EventReader finds the custody events, and reads their bodies.
type EventReader interface {
	CustodyEvents(ctx context.Context, from int64) ([]event.Event, error)
	EachRowBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error
}

// Load reads a trail's State. It takes the events on trust, and passes over one that it
// cannot read; verify is what checks them.
func Load(ctx context.Context, trail Reader) (*State, error) {
	epochs, err := trail.Epochs(ctx)
	if err != nil {
		return nil, err
	}
	return LoadUnder(ctx, trail, epochs)
}

// LoadUnder is like Load, but reads only the events that those epochs cover.
func LoadUnder(ctx context.Context, trail EventReader, epochs []store.Epoch) (*State, error) {
	events, err := trail.CustodyEvents(ctx, 0)
	if err != nil {
		return nil, err
	}
	events, last := signedEvents(events, epochs)
	return new(State).after(ctx, trail, sinceLastWholeState(events), last)
}

// after returns the State that follows from s and some later events. It leaves s as it was.
func (s *State) after(ctx context.Context, trail EventReader, events []event.Event, last int64) (*State, error) {
	bodies := make([][]byte, len(events))
	err := trail.EachRowBytes(ctx, events, func(i int, bytes []byte, _ *store.Delivery, _ error) error {
		bodies[i] = slices.Clone(bytes)
		return nil
	})
	next := s.clone()
	for i, e := range events {
		next.Apply(e.Type, bodies[i])
		next.Read = append(next.Read, e.Position)
	}
	next.Last = last
	next.mergeRedactions()
	return next, err
}

// clone returns a State that Apply can change without changing s.
func (s *State) clone() *State {
	next := *s
	next.Holds = slices.Clone(s.Holds)
	next.Redactions = slices.Clip(s.Redactions)
	next.Read = slices.Clip(s.Read)
	return &next
}

// signedEvents returns the events that a checkpoint covers. last is the position of the newest
// event before the end of the ledger, even if it lies between two epochs, or else -1.
func signedEvents(events []event.Event, epochs []store.Epoch) (signed []event.Event, last int64) {
	var checkpoints []ledger.Checkpoint
	for _, epoch := range epochs {
		// A note that cannot be parsed gives the zero Checkpoint, which covers nothing.
		c, _ := ledger.ParseCheckpoint(epoch.Note)
		checkpoints = append(checkpoints, c)
	}
	last = -1
	for _, e := range events {
		endsLater := func(c ledger.Checkpoint) bool { return e.Position < c.End() }
		covers := func(c ledger.Checkpoint) bool { return c.Start <= e.Position && endsLater(c) }
		if slices.ContainsFunc(checkpoints, endsLater) {
			last = e.Position
		}
		if slices.ContainsFunc(checkpoints, covers) {
			signed = append(signed, e)
		}
	}
	return signed, last
}

// RestatesAll reports whether a custody event of that type holds a whole State.
func RestatesAll(eventType string) bool { return eventType == Dropped || eventType == Archived }

// sinceLastWholeState leaves out the events before the newest one that holds a whole State.
func sinceLastWholeState(events []event.Event) []event.Event {
	for i, e := range slices.Backward(events) {
		if RestatesAll(e.Type) {
			return events[i:]
		}
	}
	return events
}

// Apply takes in the next custody event, of that type and with those bytes.
func (s *State) Apply(kind string, body []byte) {
	switch kind {
	case Dropped, Archived:
		ifDecodes(body, func(whole State) { *s = whole })
	case Restored:
		ifDecodes(body, s.PutMonth)
	case Placed:
		ifDecodes(body, func(h Hold) { s.Holds = append(s.Holds, h) })
	case Lifted:
		ifDecodes(body, func(h Hold) { s.Holds = slices.DeleteFunc(s.Holds, func(each Hold) bool { return each.ID == h.ID }) })
	case Redacted:
		ifDecodes(body, s.addRedaction)
	}
}

// ifDecodes calls use with the value in body, unless body is not the JSON of a T.
func ifDecodes[T any](body []byte, use func(T)) {
	var value T
	if json.Unmarshal(body, &value) == nil {
		use(value)
	}
}
