package seal

import (
	"context"
	"errors"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/verify"
)

// A weight sums up the sizes of some deliveries.
type weight struct{ size, packed, largest int64 }

func (w *weight) add(d store.DeliverySize) {
	w.size += d.Size
	w.packed += d.Packed
	w.largest = max(w.largest, d.Size)
}

// hugeBody is the size of a body that ends its segment. Sealing holds a whole body beside all the
// segment's rows, so this keeps the two from being at their largest together.
const hugeBody = 16 << 20

func (w *weight) full() bool {
	return w.size >= segment.MostBytes || w.packed >= segment.MostPacked || w.largest >= hugeBody
}

// weighFirst weighs the first deliveries that fill a segment, and returns the position of the one
// after them. If none is left, it returns ledger.MaxPosition.
func weighFirst(sizes []store.DeliverySize) (w weight, end int64) {
	for _, d := range sizes {
		if w.full() {
			return w, d.Position
		}
		w.add(d)
	}
	return w, ledger.MaxPosition
}

// mostText bounds the memory that the rows of one segment take.
const mostText = 32 << 20

// loadedRows is the EventSource of the rows that go into one segment. It holds their columns,
// which are walked once for each source, and reads their bodies from the database.
type loadedRows struct {
	store.Rows
	month       event.Month
	first, last int64
	events      []event.Event
	// starts holds the positions of those events that begin a delivery.
	starts []int64
	// largestBody is a size that none of those deliveries exceeds.
	largestBody int64
}

var errFull = errors.New("the segment is full")

// load reads the first rows from first to last: whole deliveries of one month, as many as fit.
func (s *Sealer) load(ctx context.Context, first, last int64) (*loadedRows, error) {
	sizes, err := s.Trail.DeliverySizes(ctx, first, min(last, first+s.mostEvents()))
	if err != nil {
		return nil, err
	}
	weight, endByWeight := weighFirst(sizes)
	const slack = 4096 // The last delivery goes past the limit.
	rows := &loadedRows{Rows: store.Rows{RowReader: s.Trail}, first: first, last: last, largestBody: weight.largest}
	rows.events = make([]event.Event, 0, min(last-first+1, endByWeight-first, s.mostEvents()+slack))
	text := 0
	err = s.Trail.WalkRows(ctx, first, last+1, func(e *event.Event) error {
		if len(rows.events) == 0 {
			rows.month = e.Month
		}
		if e.Delivery == e.Position {
			full := e.Position-first >= s.mostEvents() || e.Position >= endByWeight || text >= mostText
			if (full || e.Month != rows.month) && e.Position > first {
				rows.last = e.Position - 1
				return errFull
			}
			rows.starts = append(rows.starts, e.Position)
		}
		rows.events = append(rows.events, *e)
		text += len(e.Text)
		return nil
	})
	if !errors.Is(err, errFull) {
		return rows, err
	}
	// The empty positions before the next row may be the next month's.
	kept, err := s.trimExpired(ctx, event.Between(first, rows.last))
	if len(kept) > 0 {
		_, rows.last = kept.Bounds()
	}
	return rows, err
}

// Walk is only for a walk over all the rows.
func (r *loadedRows) Walk(_ context.Context, _, _ int64, visit func(*event.Event) error) error {
	for i := range r.events {
		if r.events[i].Position > r.last {
			break
		}
		if err := visit(&r.events[i]); err != nil {
			return err
		}
	}
	return nil
}

// EachBytes takes it for damage if a delivery and its event disagree on when they arrived. A
// segment keeps only the event's time, so sealing would otherwise hide the edit.
func (r *loadedRows) EachBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error {
	checkAndVisit := func(i int, bytes []byte, d *store.Delivery, damage error) error {
		if damage == nil && (d.ReceivedAt != events[i].ReceivedAt || d.Month != events[i].Month) {
			damage = store.ErrNoDelivery
		}
		return visit(i, bytes, d, damage)
	}
	return verify.WithRoomForBody(ctx, r.largestBody, func() error { return r.Rows.EachBytes(ctx, events, checkAndVisit) })
}
