// Package search answers queries over the trail, a page at a time.
package search

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
)

// A Request selects events.
type Request struct {
	Query *query.Query
	Clock store.Clock
	// From is inclusive and To exclusive. Nil leaves that end open.
	From, To *event.Time

	within []store.Range
}

func (r Request) filter() store.Filter {
	return store.Filter{Where: r.Query.Narrow(), Hint: r.Query.Root, Within: r.within, Clock: r.Clock, From: r.From, To: r.To}
}

// sieved returns r, knowing which blocks of the database it can pass over.
func (r Request) sieved(ctx context.Context, trail Trail) (_ Request, err error) {
	r.within, err = trail.Candidates(ctx, r.filter())
	return r, err
}

// errEnough stops a visit that has all it needs.
var errEnough = errors.New("enough")

// pageText ends a page early, so that a run of huge events cannot fill memory.
const pageText = 8 << 20

// Page returns up to limit events, newest first, and the mark to go on from, or
// nil at the end. Marks are places in the order and not counts, so events that
// arrive between pages cause no skip and no repeat.
func Page(ctx context.Context, trail Trail, r Request, after *store.Cursor, limit int) ([]event.Event, *store.Cursor, error) {
	r, err := r.sieved(ctx, trail)
	if err != nil {
		return nil, nil, err
	}
	return fill(limit, func(visit func(*event.Event) error) error { return r.newest(ctx, trail, after, limit+1, visit) })
}

// fill makes a page of what each visits, which must be one event more than limit
// if there is one.
func fill(limit int, each func(visit func(*event.Event) error) error) ([]event.Event, *store.Cursor, error) {
	if limit < 1 {
		return nil, nil, errors.New("a page must have room for an event")
	}
	events, text := []event.Event{}, 0
	err := each(func(e *event.Event) error {
		if len(events) == limit || text > pageText {
			return errEnough
		}
		events, text = append(events, *e), text+len(e.Text)
		return nil
	})
	if errors.Is(err, errEnough) {
		return events, markOf(&events[len(events)-1]), nil
	}
	return events, nil, err
}

func markOf(e *event.Event) *store.Cursor {
	return &store.Cursor{OccurredAt: e.OccurredAt, Position: e.Position}
}

// newest visits the matches after the mark in order: at least the first want.
func (r Request) newest(ctx context.Context, trail Trail, after *store.Cursor, want int, visit func(*event.Event) error) error {
	if r.Query.NeedsMatch() {
		return r.scan(ctx, trail, after, want, visit)
	}
	return trail.Newest(ctx, r.filter(), after, want, visit)
}

// Count returns the exact number of matches.
func Count(ctx context.Context, trail Trail, r Request) (n int64, err error) {
	if r, err = r.sieved(ctx, trail); err != nil {
		return 0, err
	}
	if !r.Query.NeedsMatch() {
		return trail.Count(ctx, r.filter())
	}
	err = r.all(ctx, trail, func(*event.Event) error { n++; return nil })
	return n, err
}

// FormatCursor writes a mark as the API's opaque cursor.
func FormatCursor(m store.Cursor) string {
	b := binary.BigEndian.AppendUint64(nil, uint64(m.OccurredAt))
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint64(b, uint64(m.Position)))
}

// ParseCursor reads what FormatCursor wrote.
func ParseCursor(cursor string) (*store.Cursor, error) {
	if b, err := base64.RawURLEncoding.DecodeString(cursor); err == nil && len(b) == 16 {
		m := &store.Cursor{OccurredAt: event.Time(binary.BigEndian.Uint64(b)), Position: int64(binary.BigEndian.Uint64(b[8:]))}
		if m.OccurredAt >= event.MinTime && m.OccurredAt <= event.MaxTime {
			return m, nil
		}
	}
	return nil, errors.New(`not a cursor; pass the "next" of the page before, unchanged`)
}
