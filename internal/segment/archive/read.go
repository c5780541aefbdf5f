package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A Reader reads events by position, a row group at a time. Its methods are those of a
// store.Reader, and may be called concurrently and from each other's visits. A visit must
// not change what it is given.
type Reader struct {
	place Place
	files []custody.File

	mu     sync.Mutex
	open   *file
	recent []*group
}

// Open reads files, which are in order of position. Unlike Read, it does not check their hashes.
func (a *Archive) Open(files []custody.File) *Reader { return &Reader{place: a.Place, files: files} }

// A group is a row group, with each event's delivery or else the damage that hides it.
type group struct {
	events     []event.Event
	deliveries []*store.Delivery
	damage     []error
}

func (g *group) last() int64 { return g.events[len(g.events)-1].Position }

// indexFrom returns the index of the first event at or after position.
func (g *group) indexFrom(position int64) int {
	return sort.Search(len(g.events), func(i int) bool { return g.events[i].Position >= position })
}

// cachedGroups is how many row groups a Reader keeps. It is enough for verify, whose Walk runs
// ahead of its EachBytes.
const cachedGroups = 4

// groupFrom returns the group with the first event at or after position, or nil if there is none.
func (r *Reader) groupFrom(ctx context.Context, position int64) (g *group, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, g := range r.recent {
		if g.events[0].Position <= position && position <= g.last() {
			return g, ctx.Err()
		}
	}
	i := sort.Search(len(r.files), func(i int) bool { return r.files[i].Last >= position })
	if i == len(r.files) {
		return nil, nil
	}
	if r.open == nil || r.open.File != r.files[i] {
		r.open, err = openFile(ctx, r.place, r.files[i])
	}
	if err == nil {
		g, err = r.open.group(ctx, position)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrUnreadable, r.files[i].Name, err)
	}
	r.recent = slices.Insert(r.recent[:min(len(r.recent), cachedGroups-1)], 0, g)
	return g, nil
}

// ErrUnreadable means that a Reader could not fetch or decode a file.
var ErrUnreadable = errors.New("the archive could not be read")

// Walk visits every event at positions from up to, but not including, to, in order.
func (r *Reader) Walk(ctx context.Context, from, to int64, visit func(*event.Event) error) error {
	for from < to {
		g, err := r.groupFrom(ctx, from)
		if g == nil || err != nil {
			return err
		}
		for _, e := range g.events[g.indexFrom(from):g.indexFrom(to)] {
			if err := visit(&e); err != nil {
				return err
			}
		}
		from = g.last() + 1
	}
	return nil
}

// EachBytes calls visit once for each of the events, with its index, its bytes and its
// delivery, or with the damage that hides them.
func (r *Reader) EachBytes(ctx context.Context, events []event.Event, visit func(i int, bytes []byte, d *store.Delivery, damage error) error) error {
	order := make([]int, len(events))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(events[a].Position, events[b].Position) })
	var g *group
	for _, i := range order {
		var err error
		if g == nil || g.last() < events[i].Position {
			g, err = r.groupFrom(ctx, events[i].Position)
			if err != nil {
				return err
			}
		}
		bytes, d, damage := g.bytes(&events[i])
		if err := visit(i, bytes, d, damage); err != nil {
			return err
		}
	}
	return nil
}

func (g *group) bytes(e *event.Event) ([]byte, *store.Delivery, error) {
	if g == nil {
		return nil, &store.Delivery{}, store.ErrNoDelivery
	}
	i := g.indexFrom(e.Position)
	if g.events[i].Delivery != e.Delivery || g.damage[i] != nil {
		return nil, &store.Delivery{}, cmp.Or(g.damage[i], store.ErrNoDelivery)
	}
	bytes, inside := e.Span.In(g.deliveries[i].Body)
	if !inside {
		return nil, g.deliveries[i], errNoFit
	}
	return bytes, g.deliveries[i], nil
}
