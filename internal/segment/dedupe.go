package segment

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/bits-and-blooms/bitset"

	"cairn/internal/event"
	"cairn/internal/segment/index"
	"cairn/internal/store"
)

// A Sought is the dedupe key of an event that has just arrived.
type Sought struct {
	event.SenderKey
	Key event.Digest
}

// FindKeys visits the sealed events that hold any of the keys. It passes over a segment that is
// damaged or not vouched for, since storing an event twice is better than losing it.
func FindKeys(ctx context.Context, chunks ChunkReader, catalogue *store.Catalogue, origin any, sought []Sought, visit func(*event.Event)) error {
	if !catalogue.Vouched || len(catalogue.Segments) == 0 {
		return nil
	}
	// In order of key, those within a segment's range are side by side.
	bySource := map[string][]Sought{}
	for _, s := range sought {
		bySource[s.Source] = append(bySource[s.Source], s)
	}
	for _, keys := range bySource {
		slices.SortFunc(keys, func(a, b Sought) int { return cmp.Compare(a.Key.Order(), b.Key.Order()) })
	}
	for i := range catalogue.Segments {
		s := &catalogue.Segments[i]
		for _, source := range s.Sources {
			for _, keys := range withinOrders(bySource[source.Source], source) {
				if len(keys) == 0 {
					continue
				}
				err := InDatabase(chunks, s, origin).findKeys(ctx, keys, visit)
				if err != nil && !errors.Is(err, ErrDamaged) {
					return err
				}
			}
		}
	}
	return nil
}

// withinOrders returns those of the sorted keys that a source's summary does not rule out: first
// the ones with no order, and then the ones with.
func withinOrders(keys []Sought, source store.SegmentSource) (possible [2][]Sought) {
	firstAbove := func(order int64) int {
		return sort.Search(len(keys), func(i int) bool { return keys[i].Key.Order() > order })
	}
	if source.Unordered {
		possible[0] = keys[:firstAbove(0)]
	}
	if source.HighestOrder > 0 {
		possible[1] = keys[firstAbove(source.LowestOrder-1):firstAbove(source.HighestOrder)]
	}
	return possible
}

// findKeys looks for keys of one source. Either all of them have an order, or none has.
func (f *File) findKeys(ctx context.Context, sought []Sought, visit func(*event.Event)) error {
	opened, err := f.open(ctx)
	if err != nil {
		return err
	}
	for _, g := range opened.groups() {
		if g.entry.Source == sought[0].Source || g.entry.Source == "" {
			if err := g.findKeys(sought, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// keyFilter returns the index's test of whether the group may hold a key, of those with an order
// or those with none. A group with no index may hold any.
func (g *group) keyFilter(ordered bool) (mayHold func(*Sought) bool, err error) {
	if ordered {
		orders, err := indexPart(g, g.entry.Orders, index.Decode[index.Orders])
		return func(s *Sought) bool { return orders == nil || orders.MayHold(s.Sender, s.Key.Order()) }, err
	}
	prints, err := indexPart(g, g.entry.Prints, index.DecodePrints)
	return func(s *Sought) bool { return prints == nil || prints.MayHold(s.Key) }, err
}

func (g *group) findKeys(sought []Sought, visit func(*event.Event)) error {
	mayHold, err := g.keyFilter(sought[0].Key.Order() > 0)
	if err != nil {
		return err
	}
	keys, senders := map[event.Digest]bool{}, map[string]bool{}
	for i := range sought {
		if s := &sought[i]; mayHold(s) {
			keys[s.Key] = true
			senders[s.Sender] = true
		}
	}
	if len(keys) == 0 {
		return nil
	}
	sender, err := g.Column("sender")
	if err != nil {
		return err
	}
	rows := sender.Select(bitset.New(uint(g.entry.Rows)).SetAll(), func(name string) bool { return senders[name] })
	c := g.newCursor()
	defer c.close()
	var e event.Event
	for row := range rows.EachSet() {
		if !keys[c.digest(dedupeKeyColumn, int(row))] {
			continue
		}
		if err := c.readEvent(int(row), &e); err != nil {
			return err
		}
		visit(&e)
	}
	return c.err
}
