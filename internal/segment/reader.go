package segment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/sys/retry"
)

// A Reader is the read side of a store, with its events wherever they are: in segments, or still
// as rows. It never answers from a row that has been sealed.
//
// Events are sealed, pruned and redacted while they are read. So when something is not where the
// catalogue said, a Reader looks at the catalogue again before it calls that damage.
type Reader struct {
	*store.Reader
	custody custody.Cache

	damageSeen chan struct{}
	// reported holds the first position of each run of damage that has been signalled.
	reported sync.Map
}

// NewReader takes r over.
func NewReader(r *store.Reader) *Reader {
	return &Reader{Reader: r, custody: custody.Cache{Trail: r}, damageSeen: make(chan struct{}, 1)}
}

// Custody returns the present custody state, unchecked. The caller must not change it.
func (r *Reader) Custody(ctx context.Context) (*custody.State, error) { return r.custody.Get(ctx) }

// NoteDamage says that a read has met damage, in a run of positions that starts at first.
func (r *Reader) NoteDamage(first int64) {
	if _, again := r.reported.LoadOrStore(first, true); !again {
		retry.Wake(r.damageSeen)
	}
}

// DamageSeen returns a channel that receives a value after a read has met new damage.
func (r *Reader) DamageSeen() <-chan struct{} { return r.damageSeen }

// File returns a segment of the catalogue, ready to be read.
func (r *Reader) File(s *store.Segment) *File {
	f := InDatabase(r.Reader, s, r)
	f.IndexDamaged = func() { r.NoteDamage(s.First) }
	return f
}

// A locator follows the catalogue during one call.
type locator struct {
	*Reader
	ctx       context.Context
	catalogue *store.Catalogue
}

func (r *Reader) newLocator(ctx context.Context) (*locator, error) {
	catalogue, err := r.Catalogue(ctx)
	return &locator{Reader: r, ctx: ctx, catalogue: catalogue}, err
}

// find returns the segment that holds a position, or nil, and the last position that is kept the same way.
func (l *locator) find(position int64) (s *store.Segment, last int64) {
	ahead := l.catalogue.Overlapping(position, math.MaxInt64)
	switch {
	case len(ahead) == 0:
		return nil, math.MaxInt64
	case ahead[0].First > position:
		return nil, ahead[0].First - 1
	}
	return &ahead[0], ahead[0].Last
}

// moved reads the catalogue again, and reports whether any of the positions has moved.
func (l *locator) moved(first, last int64) (bool, error) {
	current, err := l.Catalogue(l.ctx)
	if err != nil {
		return false, err
	}
	same := current.SameBetween(l.catalogue, first, last)
	l.catalogue = current
	return !same, nil
}

// Walk implements store.EventSource. It passes over the rest of a segment that cannot be read, as
// it does over a row that is missing. It is for verify to notice either.
func (r *Reader) Walk(ctx context.Context, from, to int64, visit func(*event.Event) error) error {
	l, err := r.newLocator(ctx)
	for from < to && err == nil {
		s, last := l.find(from)
		last = min(last, to-1)
		if s == nil {
			from, err = l.walkRows(from, last, visit)
		} else {
			from, err = l.walkSegment(s, from, last, visit)
		}
	}
	return err
}

// walkRows visits one window of rows, and returns where to go on from.
func (l *locator) walkRows(first, last int64, visit func(*event.Event) error) (next int64, err error) {
	rows, reached, err := l.RowsBetween(l.ctx, first, last)
	if err != nil {
		return 0, err
	}
	if int64(len(rows))-1 != reached-first {
		if moved, err := l.moved(first, reached); moved || err != nil {
			return first, err
		}
	}
	for i := range rows {
		if err := visit(&rows[i]); err != nil {
			return 0, err
		}
	}
	return reached + 1, nil
}

func (l *locator) walkSegment(s *store.Segment, first, last int64, visit func(*event.Event) error) (next int64, err error) {
	next = first
	var visitErr error
	err = l.File(s).Walk(l.ctx, first, last+1, func(e *event.Event) error {
		next = e.Position + 1
		visitErr = visit(e)
		return visitErr
	})
	if visitErr != nil || !errors.Is(err, ErrDamaged) {
		return last + 1, err
	}
	if moved, err := l.moved(next, last); moved || err != nil {
		return next, err
	}
	return last + 1, nil
}

// EachAt visits the events at the positions, which must be sorted. It passes over a position with
// no event, and fails with ErrDamaged at one that cannot be read. visit must copy the event to keep it.
func (r *Reader) EachAt(ctx context.Context, positions []int64, visit func(*event.Event) error) error {
	l, err := r.newLocator(ctx)
	for len(positions) > 0 && err == nil {
		s, last := l.find(positions[0])
		together := positions[:sort.Search(len(positions), func(i int) bool { return positions[i] > last })]
		var done int
		if s == nil {
			done, err = l.eachRowAt(together, visit)
		} else {
			done, err = l.eachSealedAt(s, together, visit)
		}
		positions = positions[done:]
	}
	return err
}

// rowsPerLookup keeps the rows of one query few, since each may be huge.
const rowsPerLookup = 128

func (l *locator) eachRowAt(positions []int64, visit func(*event.Event) error) (done int, err error) {
	positions = positions[:min(len(positions), rowsPerLookup)]
	rows, err := l.RowsAt(l.ctx, positions)
	if err != nil {
		return 0, err
	}
	if len(rows) < len(positions) {
		if moved, err := l.moved(positions[0], positions[len(positions)-1]); moved || err != nil {
			return 0, err
		}
	}
	for i := range rows {
		if err := visit(&rows[i]); err != nil {
			return 0, err
		}
	}
	return len(positions), nil
}

func (l *locator) eachSealedAt(s *store.Segment, positions []int64, visit func(*event.Event) error) (done int, err error) {
	readErr := l.File(s).EachAt(l.ctx, positions, func(e *event.Event) error {
		done++
		return visit(e)
	})
	if !errors.Is(readErr, ErrDamaged) {
		return len(positions), readErr
	}
	if moved, err := l.moved(s.First, s.Last); moved || err != nil {
		return done, err
	}
	l.NoteDamage(s.First)
	return done, fmt.Errorf("positions %d to %d: %w", s.First, s.Last, ErrDamaged)
}

// Event returns the event at a position, or fails with store.ErrNotFound.
func (r *Reader) Event(ctx context.Context, position int64) (found *event.Event, err error) {
	err = r.EachAt(ctx, []int64{position}, func(e *event.Event) error {
		found = new(*e)
		return nil
	})
	if err == nil && found == nil {
		err = store.ErrNotFound
	}
	return found, err
}

// EventsAt returns the events at those positions. It leaves out those that are not there, or
// cannot be read.
func (r *Reader) EventsAt(ctx context.Context, positions []int64) (events []event.Event, err error) {
	positions = slices.Compact(slices.Sorted(slices.Values(positions)))
	for len(positions) > 0 {
		// reached is the last position that has been dealt with.
		reached := positions[0]
		err = r.EachAt(ctx, positions, func(e *event.Event) error {
			events = append(events, *e)
			reached = e.Position
			return nil
		})
		if !errors.Is(err, ErrDamaged) {
			return events, err
		}
		positions = positions[slices.Index(positions, reached)+1:]
	}
	return events, nil
}

// EachBytes implements store.EventSource.
func (r *Reader) EachBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error {
	return r.deliverAll(ctx, store.NewReading(events, visit))
}

// eachEventBytes is EachBytes for a visit that uses Delivery.Body only for the kinds that needsBody names.
func (r *Reader) eachEventBytes(ctx context.Context, events []event.Event, needsBody func(kind string) bool, visit store.BytesVisit) error {
	reading := store.NewReading(events, visit)
	reading.NeedsBody = needsBody
	return r.deliverAll(ctx, reading)
}

func (r *Reader) deliverAll(ctx context.Context, reading *store.Reading) error {
	l, err := r.newLocator(ctx)
	for err == nil {
		position, wanted := reading.Next()
		if !wanted {
			break
		}
		err = l.deliver(reading, position)
	}
	return err
}

// deliver hands over the delivery at position, and those after it that are kept with it.
func (l *locator) deliver(reading *store.Reading, position int64) error {
	damage, err := l.deliverUntilDamage(reading, position)
	if damage == nil || err != nil {
		return err
	}
	position, _ = reading.Next()
	if moved, err := l.moved(position, position); moved || err != nil {
		return err
	}
	return reading.Deliver(&store.Delivery{}, damage)
}

func (l *locator) deliverUntilDamage(reading *store.Reading, position int64) (damage, err error) {
	s, last := l.find(position)
	if s != nil {
		return l.File(s).deliver(l.ctx, reading)
	}
	absent, err := l.FromRows(l.ctx, reading, last)
	if absent {
		return store.ErrNoDelivery, err
	}
	return nil, err
}

// Bytes returns an event's exact bytes, and its delivery without the body.
func (r *Reader) Bytes(ctx context.Context, e *event.Event) ([]byte, *store.Delivery, error) {
	catalogue, err := r.Catalogue(ctx)
	if err != nil {
		return nil, nil, err
	}
	if catalogue.At(e.Position) == nil {
		// This reads only the frames that hold the event. It fails if the rows have just been pruned.
		bytes, d, err := r.RowBytes(ctx, e)
		if !errors.Is(err, store.ErrNoDelivery) && !errors.Is(err, store.ErrNotFound) {
			return bytes, d, err
		}
	}
	return BytesOf(ctx, r, e)
}

// BytesOf returns a copy of one event's bytes, and of its delivery without the body.
func BytesOf(ctx context.Context, from store.EventSource, e *event.Event) (bytes []byte, delivery *store.Delivery, err error) {
	err = from.EachBytes(ctx, []event.Event{*e}, func(_ int, raw []byte, d *store.Delivery, damage error) error {
		if damage != nil {
			return fmt.Errorf("position %d: %w", e.Position, damage)
		}
		bytes = append([]byte{}, raw...)
		delivery = new(*d)
		delivery.Body = nil
		return nil
	})
	return bytes, delivery, err
}

// CountBetween counts the events at positions from up to, but not including, to. It takes a
// segment's events from the catalogue, and does not read them.
func (r *Reader) CountBetween(ctx context.Context, from, to int64) (count int64, err error) {
	err = r.InTransaction(ctx, func(snapshot *store.Reader) error {
		catalogue, err := snapshot.Catalogue(ctx)
		if err != nil {
			return err
		}
		unsealed := catalogue.Unsealed(from, to-1)
		count = to - from - unsealed.Count()
		for _, run := range unsealed {
			rows, err := snapshot.CountRows(ctx, run[0], run[1]+1)
			if err != nil {
				return err
			}
			count += rows
		}
		return nil
	})
	return count, err
}
