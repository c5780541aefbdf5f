package search

import (
	"encoding/base64"
	"encoding/binary"
	"errors"

	"cairn/internal/event"
)

// A Cursor is an event's place in the order of a search.
type Cursor struct {
	OccurredAt event.Time
	Position   int64
}

// cursorSize is the length of a cursor in bytes: eight for a time, then eight for a position.
const cursorSize = 16

var errNotACursor = errors.New(`not a cursor; pass the "next" of the page before, unchanged`)

// CursorAt returns the place of e in the order of a search.
func CursorAt(e *event.Event) *Cursor {
	return &Cursor{OccurredAt: e.OccurredAt, Position: e.Position}
}

// FormatCursor writes a cursor as the opaque text that the API hands out.
func FormatCursor(c Cursor) string {
	b := binary.BigEndian.AppendUint64(nil, uint64(c.OccurredAt))
	b = binary.BigEndian.AppendUint64(b, uint64(c.Position))
	return base64.RawURLEncoding.EncodeToString(b)
}

// ParseCursor reads what FormatCursor wrote.
func ParseCursor(text string) (*Cursor, error) {
	b, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(b) != cursorSize {
		return nil, errNotACursor
	}
	occurredAt := event.Time(binary.BigEndian.Uint64(b[:8]))
	position := int64(binary.BigEndian.Uint64(b[8:]))
	if occurredAt < event.MinTime || occurredAt > event.MaxTime {
		return nil, errNotACursor
	}
	return &Cursor{OccurredAt: occurredAt, Position: position}, nil
}
