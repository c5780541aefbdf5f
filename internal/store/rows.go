package store

import (
	"context"
	"errors"
	"fmt"
	"math"

	"cairn/internal/event"
)

// This file reads the table audit_event. A sealed event usually has no row there, so most
// callers want a segment.Reader, which reads both.

// Row returns the row at position.
func (s session) Row(ctx context.Context, position int64) (*event.Event, error) {
	e := &event.Event{}
	return e, s.one(ctx, selectEvents+" where position = ?", []any{position}, eventFields(e)...)
}

// RowsAt returns the rows at those positions.
func (s session) RowsAt(ctx context.Context, positions []int64) (events []event.Event, err error) {
	err = inBatches(positions, func(position int64) []any { return []any{position} }, func(placeholders string, args []any) error {
		found, err := list(ctx, s, eventFields, selectEvents+" where position in ("+placeholders+") order by position", args...)
		events = append(events, found...)
		return err
	})
	return events, err
}

// RowDeliveries returns the positions of the deliveries that hold a sender's rows at positions
// from up to, but not including, to.
func (s session) RowDeliveries(ctx context.Context, sender event.SenderKey, from, to int64) ([]int64, error) {
	return list(ctx, s, func(position *int64) []any { return []any{position} },
		"select distinct delivery from audit_event where sender = ? and source = ? and position >= ? and position < ?",
		sender.Sender, sender.Source, from, to)
}

// CountRows counts the rows at positions from up to, but not including, to.
func (s session) CountRows(ctx context.Context, from, to int64) (n int64, err error) {
	err = s.one(ctx, "select count(*) from audit_event where position >= ? and position < ?", []any{from, to}, &n)
	return n, err
}

const (
	// RowWindow is the most positions that one query for rows covers. Short queries let SQLite
	// checkpoint its log and PostgreSQL vacuum while a long walk goes on.
	RowWindow = 2048
	// windowText ends a window early, so that a run of huge events cannot fill memory.
	windowText = 8 << 20
)

// addCapped returns position + n, or the largest int64 if that would overflow. A row that
// Cairn did not write may have any position.
func addCapped(position, n int64) int64 { return min(position, math.MaxInt64-n) + n }

var errWindowFull = errors.New("the window is full")

// RowsBetween returns in order the first rows at the positions from first to last, and the last
// position that it has looked at. Unless that is last, more rows may follow.
func (s session) RowsBetween(ctx context.Context, first, last int64) (rows []event.Event, reached int64, err error) {
	if addCapped(first, RowWindow-1) < last {
		// Skip to the next row, since a gap may be as long as a dropped month.
		err := s.one(ctx, "select position from audit_event where position >= ? and position <= ? order by position limit 1", []any{first, last}, &first)
		if errors.Is(err, ErrNotFound) {
			return nil, last, nil
		}
		if err != nil {
			return nil, 0, err
		}
	}
	reached = min(addCapped(first, RowWindow-1), last)
	rows = make([]event.Event, 0, reached-first+1)
	var e event.Event
	text := 0
	err = s.each(ctx, selectEvents+" where position >= ? and position <= ? order by position", []any{first, reached}, eventFields(&e), func() error {
		if text > windowText && e.Position != rows[len(rows)-1].Position {
			reached = e.Position - 1
			return errWindowFull
		}
		rows = append(rows, e)
		text += len(e.Text)
		return nil
	})
	if errors.Is(err, errWindowFull) {
		err = nil
	}
	return rows, reached, err
}

// WalkRows visits every row at positions from up to, but not including, to, in order. A to of
// math.MaxInt64 leaves that end open, so that no row is out of reach.
func (s session) WalkRows(ctx context.Context, from, to int64, visit func(*event.Event) error) error {
	if from >= to {
		return nil
	}
	last := to - 1
	if to == math.MaxInt64 {
		last = to
	}
	for {
		rows, reached, err := s.RowsBetween(ctx, from, last)
		if err != nil {
			return err
		}
		for i := range rows {
			if err := visit(&rows[i]); err != nil {
				return err
			}
		}
		if reached == last {
			return nil
		}
		from = reached + 1
	}
}

// WindowsWithRows lists in order the windows that hold a row at a position from first to last. A
// position's window is that position divided by RowWindow.
func (s session) WindowsWithRows(ctx context.Context, first, last int64) ([]int64, error) {
	return list(ctx, s, func(window *int64) []any { return []any{window} },
		fmt.Sprintf("select distinct position / %d from audit_event where position >= ? and position <= ? order by 1", RowWindow), first, last)
}

// Rows is the EventSource of the rows alone.
type Rows struct{ RowReader }

// A RowReader is the part of a Reader that Rows needs.
type RowReader interface {
	WalkRows(ctx context.Context, from, to int64, visit func(*event.Event) error) error
	EachRowBytes(ctx context.Context, events []event.Event, visit BytesVisit) error
}

// Walk implements EventSource.
func (r Rows) Walk(ctx context.Context, from, to int64, visit func(*event.Event) error) error {
	return r.WalkRows(ctx, from, to, visit)
}

// EachBytes implements EventSource.
func (r Rows) EachBytes(ctx context.Context, events []event.Event, visit BytesVisit) error {
	return r.EachRowBytes(ctx, events, visit)
}
