package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store/frames"
)

// A Delivery is a row of the delivery table.
type Delivery struct {
	// Position is that of the first event stored from it.
	Position   int64
	ReceivedAt event.Time
	Month      event.Month
	Kind       string
	Via        event.Via
	// Headers is URL-encoded, which keeps any byte.
	Headers string
	Seal    ledger.Seal
	// Size is the length of the body before compression.
	Size   int
	Frames frames.Index
	// Packed is the body on its way in, and Body is the body read back.
	Packed, Body []byte
}

// ErrNoDelivery means that an event's row names a delivery that is not there.
var ErrNoDelivery = errors.New("the event's delivery is missing")

const deliveryColumns = "position, received_at, month, kind, via, headers, nonce, hash, size, frames"

func deliveryFields(d *Delivery) []any {
	return []any{
		&d.Position, (*timeField)(&d.ReceivedAt), &d.Month, &d.Kind, &d.Via, &d.Headers,
		&d.Seal.Nonce, (*hashField)(&d.Seal.Hash), &d.Size, (*[]byte)(&d.Frames),
	}
}

// hashField scans a hash. One of the wrong length reads as zero, and so fails
// to verify.
type hashField ledger.Hash

func (h *hashField) Scan(value any) error {
	*h = hashField{}
	if b, ok := value.([]byte); ok && len(b) == len(h) {
		*h = hashField(b)
	}
	return nil
}

// PutDeliveries adds deliveries.
func (tx *Tx) PutDeliveries(ctx context.Context, deliveries []*Delivery) error {
	columns := strings.Split(deliveryColumns+", body", ", ")
	return tx.backend.Insert(ctx, tx.conn, "delivery", columns, len(deliveries), func(values []any, i int) []any {
		d := deliveries[i]
		return append(values, d.Position, tx.dialect.Time(d.ReceivedAt), int64(d.Month), d.Kind, string(d.Via), d.Headers,
			d.Seal.Nonce, d.Seal.Hash[:], int64(d.Size), []byte(d.Frames), d.Packed)
	})
}

// RowBytes returns an unsealed event's exact bytes, and its delivery without the body. It
// fetches and decompresses only the frames that hold them.
func (r *Reader) RowBytes(ctx context.Context, e *event.Event) ([]byte, *Delivery, error) {
	const where = " from delivery where month = ? and position = ?"
	d := &Delivery{}
	err := r.one(ctx, "select "+deliveryColumns+where, []any{e.Month, e.Delivery}, deliveryFields(d)...)
	if errors.Is(err, ErrNotFound) {
		return nil, nil, fmt.Errorf("position %d: %w", e.Position, ErrNoDelivery)
	} else if err != nil {
		return nil, nil, err
	}
	bytes, err := d.Frames.Read(e.Span, d.Size, func(part event.Span) (packed []byte, err error) {
		err = r.one(ctx, "select substr(body, ?, ?)"+where, []any{part.Start + 1, part.Length, e.Month, e.Delivery}, &packed)
		return packed, err
	})
	return bytes, d, err
}

// ErrOutside means that an event's span is not within its delivery.
var ErrOutside = errors.New("the event's bytes lie outside its delivery")

// A DeliverySize is how large one delivery is, before and after compression.
type DeliverySize struct{ Position, Size, Packed int64 }

// DeliverySizes lists in order the deliveries at the positions from first to last.
func (s session) DeliverySizes(ctx context.Context, first, last int64) ([]DeliverySize, error) {
	return list(ctx, s, func(d *DeliverySize) []any { return []any{&d.Position, &d.Size, &d.Packed} },
		"select position, size, length(body) from delivery where position >= ? and position <= ? order by position", first, last)
}
