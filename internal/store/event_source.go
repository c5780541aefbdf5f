package store

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"
	"sort"

	"cairn/internal/event"
	"cairn/internal/store/frames"
)

// An EventSource holds events and their bytes, as rows, in segments or in the archive.
type EventSource interface {
	// Walk visits every event at positions from up to, but not including, to, in order. visit
	// must copy the event to keep it.
	Walk(ctx context.Context, from, to int64, visit func(*event.Event) error) error
	// EachBytes calls visit once for each of the events, in the order of their deliveries.
	EachBytes(ctx context.Context, events []event.Event, visit BytesVisit) error
}

// A BytesVisit gets the bytes of events[i] and their delivery, or the damage that hides them.
// One body is held at a time, so bytes and Delivery.Body last only for the call, and must not be changed.
type BytesVisit = func(i int, bytes []byte, d *Delivery, damage error) error

// A Reading is one call of EachBytes in progress. Whoever has the deliveries hands them over in
// order of position, and the Reading visits the events of each.
type Reading struct {
	// NeedsBody, if set, says for which kinds the visit uses Delivery.Body. Of another kind's large
	// body only the part with the events may be unpacked, and Body is then nil.
	NeedsBody func(kind string) bool

	events []event.Event
	visit  BytesVisit
	// pending holds the indexes of the events that are still to visit, in order of delivery.
	pending []int
}

// NewReading begins a Reading.
func NewReading(events []event.Event, visit BytesVisit) *Reading {
	pending := make([]int, len(events))
	for i := range pending {
		pending[i] = i
	}
	slices.SortStableFunc(pending, func(a, b int) int { return cmp.Compare(events[a].Delivery, events[b].Delivery) })
	return &Reading{events: events, visit: visit, pending: pending}
}

// Next returns the position of the next delivery that is wanted, if there is one.
func (r *Reading) Next() (position int64, wanted bool) {
	if len(r.pending) == 0 {
		return 0, false
	}
	return r.events[r.pending[0]].Delivery, true
}

// Wanted returns how many events of the next delivery are wanted.
func (r *Reading) Wanted() int {
	position, _ := r.Next()
	return sort.Search(len(r.pending), func(i int) bool { return r.events[r.pending[i]].Delivery != position })
}

// upcoming returns the positions of the next deliveries, up to last, for one statement.
func (r *Reading) upcoming(last int64) (positions []int64) {
	for _, i := range r.pending {
		position := r.events[i].Delivery
		if position > last || len(positions) == itemsPerStatement {
			break
		}
		if len(positions) == 0 || positions[len(positions)-1] != position {
			positions = append(positions, position)
		}
	}
	return positions
}

// Deliver visits the events of the next delivery, which is d unless there is damage.
func (r *Reading) Deliver(d *Delivery, damage error) error {
	return r.deliverPart(d, d.Body, 0, damage)
}

// deliverPart is Deliver for the part of a body that begins at start.
func (r *Reading) deliverPart(d *Delivery, part []byte, start int, damage error) error {
	position, _ := r.Next()
	for len(r.pending) > 0 && r.events[r.pending[0]].Delivery == position {
		i := r.pending[0]
		r.pending = r.pending[1:]
		span := r.events[i].Span
		span.Start -= start
		bytes, inside := span.In(part)
		cause := damage
		if cause == nil && !inside {
			cause = ErrOutside
		}
		if err := r.visit(i, bytes, d, cause); err != nil {
			return err
		}
	}
	return nil
}

// wantedPart returns the least span of the next body that holds all the wanted events inside it.
func (r *Reading) wantedPart(size int) event.Span {
	start, end := size, 0
	for _, i := range r.pending[:r.Wanted()] {
		if span := r.events[i].Span; span.Fits(size) {
			start, end = min(start, span.Start), max(end, span.End())
		}
	}
	return event.Span{Start: start, Length: max(end-start, 0)}
}

// deliverWantedPart unpacks only the frames that hold the wanted events. A search reads a large
// body's rows in many windows, and would otherwise unpack all of it for each.
func (r *Reading) deliverWantedPart(d *Delivery, packed []byte) error {
	wanted := r.wantedPart(d.Size)
	part, damage := d.Frames.Read(wanted, d.Size, func(span event.Span) ([]byte, error) {
		held, _ := span.In(packed) // Read takes too few bytes for damage.
		return held, nil
	})
	return r.deliverPart(d, part, wanted.Start, damage)
}

// FromRows hands over, from the table delivery, the deliveries up to the position last. It stops
// at the first that has no row, and reports that.
func (s session) FromRows(ctx context.Context, r *Reading, last int64) (absent bool, err error) {
	var row Delivery
	var packed sql.RawBytes
	var buffer []byte // Each body is unpacked into the memory of the one before.
	dest := append(deliveryFields(&row), &packed)
	for {
		positions := r.upcoming(last)
		if len(positions) == 0 {
			return false, nil
		}
		err := inBatches(positions, func(p int64) []any { return []any{p} }, func(placeholders string, args []any) error {
			// If a second row was planted in another month, search and verify take the same one.
			return s.each(ctx, "select "+deliveryColumns+", body from delivery where position in ("+placeholders+") order by position, month", args, dest, func() error {
				if next, wanted := r.Next(); !wanted || next != row.Position {
					return nil
				}
				d := row
				if d.Size > frames.Size && r.NeedsBody != nil && !r.NeedsBody(d.Kind) {
					return r.deliverWantedPart(&d, packed)
				}
				var damage error
				d.Body, damage = d.Frames.Unpack(buffer, packed, d.Size)
				if damage == nil {
					buffer = d.Body
				}
				return r.Deliver(&d, damage)
			})
		})
		if err != nil {
			return false, err
		}
		if next, wanted := r.Next(); wanted && next <= positions[len(positions)-1] {
			return true, nil
		}
	}
}

// EachRowBytes is the EachBytes of the rows alone.
func (s session) EachRowBytes(ctx context.Context, events []event.Event, visit BytesVisit) error {
	r := NewReading(events, visit)
	for {
		absent, err := s.FromRows(ctx, r, math.MaxInt64)
		if err != nil || !absent {
			return err
		}
		if err := r.Deliver(&Delivery{}, ErrNoDelivery); err != nil {
			return err
		}
	}
}
