package search

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// A Record is an event with its exact bytes.
type Record struct {
	*event.Event
	Bytes []byte
	// Kind is that of the event's source when it arrived.
	Kind string
	// Seal is that of its delivery, which a proof needs.
	Seal ledger.Seal
	// Omitted, if set, is why the record has no bytes.
	Omitted string
	// BodyWithheld says that its delivery also holds bytes that the reader may not see.
	BodyWithheld bool
}

// Records fetches the bytes of events. It fails on any that it cannot read.
func Records(ctx context.Context, trail Trail, events []event.Event) ([]Record, error) {
	records := make([]Record, len(events))
	return records, trail.EachBytes(ctx, events, func(i int, raw []byte, d *store.Delivery, damage error) error {
		switch {
		case errors.Is(damage, ErrWithheld):
			records[i] = Record{Event: &events[i], Kind: d.Kind, Omitted: Withheld}
		case damage != nil:
			return fmt.Errorf("position %d: %w", events[i].Position, damage)
		default:
			records[i] = Record{Event: &events[i], Bytes: bytes.Clone(raw), Kind: d.Kind, Seal: d.Seal, BodyWithheld: d.Body == nil && d.Size > 0}
		}
		return nil
	})
}

// Each visits, in order of position, every match that was stored when it began.
// It holds a few megabytes at a time, and no query is open during a visit.
func Each(ctx context.Context, trail Trail, r Request, visit func(Record) error) error {
	end, err := trail.End(ctx)
	if err != nil {
		return err
	}
	if r, err = r.sieved(ctx, trail); err != nil {
		return err
	}
	for from, scan := int64(0), r.Query.NeedsMatch(); from < end; {
		events, next, err := trail.Run(ctx, r.filter(), from, end)
		if err != nil {
			return err
		}
		if scan {
			events, err = r.allowedByColumns(ctx, events)
			if err != nil {
				return err
			}
		}
		records, err := Records(ctx, trail, events)
		for i := 0; i < len(records) && err == nil; i++ {
			if !scan || r.Query.Match(records[i].Event, records[i].Bytes) {
				err = visit(records[i])
			}
		}
		if err != nil {
			return err
		}
		from = next
	}
	return nil
}
