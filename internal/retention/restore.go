package retention

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cairn/internal/event"
	"cairn/internal/retention/redact"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/store/frames"
	"cairn/internal/sys/jsonspan"
	"cairn/internal/verify"
	"cairn/internal/writer"
)

// Restore brings an archived month back into the database, to stay for at least so long.
// For a month that is back already, it only changes how long. Either way, it then erases the
// month's copies of events that were redacted elsewhere in the trail.
func (k Keeper) Restore(ctx context.Context, month event.Month, stay time.Duration) (m custody.Month, err error) {
	err = k.Writer.Store.WithRetentionLock(ctx, func() error {
		// The record of the month is signed again, so it must be the one that was signed.
		state, err := verify.Custody(ctx, verify.Options{Trail: k.Trail, Key: k.Writer.Key})
		if err != nil {
			return err
		}
		switch departed := state.Month(month); {
		case departed == nil:
			return fmt.Errorf("%s is not in the archive; `cairn retention` lists the months", month)
		case departed.Files == nil:
			return fmt.Errorf("%s was dropped on %s, and cannot come back", month, day(departed.RemovedAt))
		default:
			m = *departed
		}
		if m.Absent() {
			if err := k.load(ctx, m); err != nil {
				return err
			}
		}
		return k.Writer.Amend(ctx, func(_ context.Context, _ *store.Tx, now writer.Moment) error {
			m.RestoredUntil = now.Now.Add(stay)
			return now.Record(event.Event{
				Type: custody.Restored, Actor: k.By, Target: month.String(),
				Text: fmt.Sprintf("%s was restored from the archive, until %s", month, day(m.RestoredUntil)),
			}, m)
		})
	})
	if err != nil {
		return custody.Month{}, err
	}
	if _, err := k.eraser().EraseCopies(ctx, m.First, m.Last+1, k.By); err != nil {
		return custody.Month{}, fmt.Errorf("%s is restored, but erasing its copies of redacted events failed: %w", month, err)
	}
	return m, nil
}

func (k Keeper) eraser() redact.Eraser { return redact.Eraser{Writer: k.Writer, Trail: k.Trail} }

func (k Keeper) load(ctx context.Context, m custody.Month) error {
	if k.Archive == nil {
		return errors.New("no archive is configured; give the file with [archive] as --config")
	}
	return k.Archive.Read(ctx, m, func(events store.EventSource) error {
		if err := k.check(ctx, m, events); err != nil {
			return err
		}
		if err := k.Writer.Store.Purge(ctx, m.Month, m.First, m.Last); err != nil {
			return err
		}
		if err := k.Writer.Store.MakeMonth(ctx, m.Month); err != nil {
			return err
		}
		l := loader{Keeper: k, from: events, last: -1}
		err := events.Walk(ctx, m.First, m.Last+1, func(e *event.Event) error {
			if e.Month != m.Month {
				return nil // an unsigned row, which has no room here
			}
			return l.add(ctx, *e)
		})
		if err != nil {
			return err
		}
		return l.flush(ctx)
	})
}

// A loader stores rows in commits short enough for ingest to go on between them.
type loader struct {
	Keeper
	from   store.EventSource
	events []event.Event
	size   int
	// last is the position of the newest delivery stored.
	last int64
}

func (l *loader) add(ctx context.Context, e event.Event) error {
	if l.events, l.size = append(l.events, e), l.size+e.Span.Length+len(e.Text); len(l.events) < 5000 && l.size < 16<<20 {
		return nil
	}
	return l.flush(ctx)
}

func (l *loader) flush(ctx context.Context) error {
	events, rows, deliveries := l.events, make([]store.Row, len(l.events)), []*store.Delivery{}
	l.events, l.size = nil, 0
	err := l.from.EachBytes(ctx, events, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		e := &events[i]
		if rows[i].Event = e; l.JSONB && len(bytes) > 0 {
			rows[i].JSONB = jsonspan.Tame(bytes)
		}
		// An unsigned row may name any delivery, or repeat a position.
		if damage == nil && e.Position == d.Position && d.Position != l.last {
			stored := *d
			stored.Packed, stored.Frames = frames.Pack(d.Body)
			deliveries, stored.Body, l.last = append(deliveries, &stored), nil, d.Position
		}
		return nil
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	return l.Writer.Amend(ctx, func(ctx context.Context, tx *store.Tx, _ writer.Moment) error {
		if err := tx.PutDeliveries(ctx, deliveries); err != nil {
			return err
		}
		return tx.PutEvents(ctx, rows)
	})
}
