package store

import (
	"context"

	"cairn/internal/event"
)

// An EventSource holds events and their bytes. It is a Reader, or a month in the archive.
type EventSource interface {
	Walk(ctx context.Context, from, to int64, visit func(*event.Event) error) error
	EachBytes(ctx context.Context, events []event.Event, visit func(i int, bytes []byte, d *Delivery, damage error) error) error
}
