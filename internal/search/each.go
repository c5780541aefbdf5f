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
	// Kind is the kind that the event's source had when the event arrived.
	Kind string
	// Seal is the seal of the event's delivery, which a proof needs.
	Seal ledger.Seal
	// Omitted, if set, is why the record has no bytes.
	Omitted string
	// BodyWithheld says that its delivery also holds bytes that the reader may not see.
	BodyWithheld bool
}

// Records fetches the bytes of events. It fails on any that it cannot read.
func Records(ctx context.Context, trail BytesReader, events []event.Event) ([]Record, error) {
	records := make([]Record, len(events))
	err := trail.EachBytes(ctx, events, func(i int, raw []byte, d *store.Delivery, damage error) error {
		switch {
		case errors.Is(damage, ErrWithheld):
			records[i] = Record{Event: &events[i], Kind: d.Kind, Omitted: Withheld}
		case damage != nil:
			return fmt.Errorf("position %d: %w", events[i].Position, damage)
		default:
			records[i] = Record{
				Event:        &events[i],
				Bytes:        bytes.Clone(raw),
				Kind:         d.Kind,
				Seal:         d.Seal,
				BodyWithheld: d.Body == nil && d.Size > 0,
			}
		}
		return nil
	})
	return records, err
}

// Each visits, in order of position, every match that was stored when it began.
// It holds a few megabytes at a time, and no query is open during a visit.
func Each(ctx context.Context, trail Trail, r Request, visit func(Record) error) error {
	end, err := trail.End(ctx)
	if err != nil {
		return err
	}
	r, err = r.narrowed(ctx, trail)
	if err != nil {
		return err
	}
	var from int64
	for from < end {
		candidates, next, err := trail.Run(ctx, r.filter(), from, end)
		if err != nil {
			return err
		}
		if err := r.visitRecords(ctx, trail, candidates, visit); err != nil {
			return err
		}
		from = next
	}
	return nil
}

// visitRecords visits in order those of the candidates that match, each with its bytes.
func (r Request) visitRecords(ctx context.Context, trail BytesReader, candidates []event.Event, visit func(Record) error) error {
	needsMatch := r.Query.NeedsMatch()
	if needsMatch {
		var err error
		candidates, err = r.allowedByColumns(ctx, candidates)
		if err != nil {
			return err
		}
	}
	records, err := Records(ctx, trail, candidates)
	if err != nil {
		return err
	}
	for _, record := range records {
		if needsMatch && !r.Query.Match(record.Event, record.Bytes) {
			continue
		}
		if err := visit(record); err != nil {
			return err
		}
	}
	return nil
}
