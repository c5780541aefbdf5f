package search

import (
	"bytes"
	"context"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/segment"
	"cairn/internal/store"
)

// eachContent visits each event's bytes together with its JSON view, or the damage that hides them.
// The content lasts only for the visit.
func eachContent(ctx context.Context, from BytesReader, events []event.Event, visit func(i int, c query.Content, d *store.Delivery, damage error) error) error {
	var viewer segment.Viewer
	return from.EachBytes(ctx, events, func(i int, raw []byte, d *store.Delivery, damage error) error {
		if damage != nil {
			return visit(i, query.Content{}, d, damage)
		}
		return visit(i, query.Content{Raw: raw, View: viewer.Of(&events[i], d)}, d, nil)
	})
}

// A Loaded is an event in memory. Its Content and Via are empty if its bytes were not asked for,
// or are damaged or withheld.
type Loaded struct {
	*event.Event
	Content query.Content
	Via     event.Via
	// Damage says why its bytes could not be read, or is nil.
	Damage error
}

// Load fetches the content of events. It goes on past those that it cannot read.
func Load(ctx context.Context, from BytesReader, events []event.Event) ([]Loaded, error) {
	loaded := withoutContent(events)
	err := eachContent(ctx, from, events, func(i int, c query.Content, d *store.Delivery, damage error) error {
		loaded[i].Damage = damage
		if damage == nil {
			loaded[i].Content = query.Content{Raw: bytes.Clone(c.Raw), View: bytes.Clone(c.View)}
			loaded[i].Via = d.Via
		}
		return nil
	})
	return loaded, err
}

func withoutContent(events []event.Event) []Loaded {
	loaded := make([]Loaded, len(events))
	for i := range loaded {
		loaded[i].Event = &events[i]
	}
	return loaded
}
