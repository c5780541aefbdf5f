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
	"cairn/internal/words"
	"cairn/internal/writer"
)

// Restore brings an archived month back into the database, and keeps it there for at least
// stay. For a month that is back already, it only changes how long. Either way, it then erases
// the month's copies of events that were redacted elsewhere in the trail.
func (k Keeper) Restore(ctx context.Context, month event.Month, stay time.Duration) (m custody.Month, err error) {
	err = k.Writer.Store.WithRetentionLock(ctx, func() error {
		var err error
		m, err = k.archivedMonth(ctx, month)
		if err != nil {
			return err
		}
		if m.Absent() {
			if err := k.load(ctx, m); err != nil {
				return err
			}
		}
		return k.Writer.Amend(ctx, func(_ context.Context, _ *store.Tx, now writer.Moment) error {
			m.RestoredUntil = now.Now.Add(stay)
			text := words.MonthRestoration(month, m.RestoredUntil)
			return now.Record(event.Event{Type: custody.Restored, Actor: k.By, Target: month.String(), Text: text}, m)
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

// archivedMonth returns the record of a month that is in the archive. It verifies that record
// first, because Restore signs it again.
func (k Keeper) archivedMonth(ctx context.Context, month event.Month) (custody.Month, error) {
	state, err := verify.Custody(ctx, k.verifyOptions())
	if err != nil {
		return custody.Month{}, err
	}
	removed := state.Month(month)
	if removed == nil {
		return custody.Month{}, fmt.Errorf("%s is not in the archive; `cairn retention` lists the months", month)
	}
	if removed.Files == nil {
		date := removed.RemovedAt.Std().Format(time.DateOnly)
		return custody.Month{}, fmt.Errorf("%s was dropped on %s, and cannot come back", month, date)
	}
	return *removed, nil
}

func (k Keeper) eraser() redact.Eraser {
	return redact.Eraser{Writer: k.Writer, Trail: k.Trail, Archive: k.Files()}
}

// load verifies a month's files, and copies their events into the database.
func (k Keeper) load(ctx context.Context, m custody.Month) error {
	if k.Archive == nil {
		return errors.New("no archive is configured; give the file with [archive] as --config")
	}
	return k.Archive.Read(ctx, m, func(events store.EventSource) error {
		if err := verifyMonth(ctx, k.verifyOptions(), m, events); err != nil {
			return err
		}
		// An interrupted removal or restore may have left some of the month's rows.
		if err := k.purgeDatabase(ctx, m); err != nil {
			return err
		}
		if err := k.Writer.Store.MakeMonth(ctx, m.Month); err != nil {
			return err
		}
		l := loader{Keeper: k, from: events, lastDelivery: -1}
		err := events.Walk(ctx, m.First, m.Last+1, func(e *event.Event) error {
			if e.Month != m.Month {
				return nil // Only an unsigned row can name another month, and it has no partition here.
			}
			return l.add(ctx, *e)
		})
		if err != nil {
			return err
		}
		return l.flush(ctx)
	})
}

// A loader commits once it holds this many events, or this many bytes of them.
const (
	eventsPerCommit = 5000
	bytesPerCommit  = 16 << 20
)

// A loader stores rows in commits short enough for ingest to go on between them.
type loader struct {
	Keeper
	from store.EventSource
	// events wait for the next commit, and size counts their bytes.
	events []event.Event
	size   int
	// lastDelivery is the position of the newest delivery stored.
	lastDelivery int64
}

func (l *loader) add(ctx context.Context, e event.Event) error {
	l.events = append(l.events, e)
	l.size += e.Span.Length + len(e.Text)
	if len(l.events) < eventsPerCommit && l.size < bytesPerCommit {
		return nil
	}
	return l.flush(ctx)
}

// flush stores the waiting events, and each delivery that starts with one of them.
func (l *loader) flush(ctx context.Context) error {
	events := l.events
	l.events, l.size = nil, 0
	rows := make([]store.Row, len(events))
	var deliveries []*store.Delivery
	err := l.from.EachBytes(ctx, events, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		e := &events[i]
		rows[i].Event = e
		if l.JSONB && len(bytes) > 0 {
			rows[i].JSONB = jsonspan.Tame(bytes)
		}
		// An unsigned row may name any delivery, or repeat a position. Neither may cause a
		// delivery to be stored twice.
		if damage == nil && e.Position == d.Position && d.Position != l.lastDelivery {
			stored := *d
			stored.Packed, stored.Frames = frames.Pack(d.Body)
			stored.Body = nil
			deliveries = append(deliveries, &stored)
			l.lastDelivery = d.Position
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
