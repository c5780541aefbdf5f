package search

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// An order says how a page is sorted. The zero order is newest first, by when events occurred.
type order struct {
	// forwards puts the oldest event first.
	forwards bool
	// byPosition sorts by position alone, which is the order of arrival.
	byPosition bool
}

// compare returns a negative number if a comes before b, and a positive one if it comes after.
func (o order) compare(a, b store.Cursor) int {
	if !o.forwards {
		a, b = b, a
	}
	if o.byPosition {
		return cmp.Compare(a.Position, b.Position)
	}
	return cmp.Or(cmp.Compare(a.OccurredAt, b.OccurredAt), cmp.Compare(a.Position, b.Position))
}

// start returns a place that comes before every event.
func (o order) start() store.Cursor {
	if o.forwards {
		return store.Cursor{OccurredAt: math.MinInt64}
	}
	return store.Cursor{OccurredAt: math.MaxInt64, Position: math.MaxInt64}
}

// startOf returns a place that no event of m comes before.
func (o order) startOf(m custody.Month) store.Cursor {
	if o.forwards {
		return store.Cursor{OccurredAt: m.FirstOccurred, Position: m.First}
	}
	return store.Cursor{OccurredAt: m.LastOccurred, Position: m.Last}
}

// endOf returns a place that no event of m comes after.
func (o order) endOf(m custody.Month) store.Cursor {
	reversed := order{forwards: !o.forwards}
	return reversed.startOf(m)
}

// A pageReader visits, in order, up to limit events that come after a cursor.
type pageReader func(after *store.Cursor, limit int, visit func(*event.Event) error) error

// A mergeInput is one sorted source of events: the database, or a group of archived months.
type mergeInput struct {
	read pageReader
	// after is where the next read goes on from.
	after *store.Cursor
	// buffer holds the events that have been read and not yet visited.
	buffer []event.Event
	// next is the place of the first event in the buffer. While the buffer is empty, it is a
	// place that none of the input's remaining events comes before.
	next store.Cursor
	// ended means that there is nothing more to read.
	ended bool
}

// refill reads up to limit events into the buffer, which must be empty.
func (in *mergeInput) refill(limit int) error {
	textBytes := 0
	err := in.read(in.after, limit, func(e *event.Event) error {
		in.buffer = append(in.buffer, *e)
		in.after = CursorAt(e)
		textBytes += len(e.Text)
		if textBytes > maxPageBytes {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	in.ended = len(in.buffer) < limit
	return err
}

func (in *mergeInput) exhausted() bool { return in.ended && len(in.buffer) == 0 }

// merge visits the first limit events of all the inputs, in order. It reads an input only when
// that may hold the next event.
func merge(inputs []*mergeInput, o order, limit int, visit func(*event.Event) error) error {
	for limit > 0 && len(inputs) > 0 {
		in := slices.MinFunc(inputs, func(a, b *mergeInput) int { return o.compare(a.next, b.next) })
		if len(in.buffer) == 0 {
			if err := in.refill(limit); err != nil {
				return err
			}
		} else {
			if err := visit(&in.buffer[0]); err != nil {
				return err
			}
			in.buffer = in.buffer[1:]
			limit--
		}
		if len(in.buffer) > 0 {
			in.next = *CursorAt(&in.buffer[0])
		}
		inputs = slices.DeleteFunc(inputs, (*mergeInput).exhausted)
	}
	return nil
}
