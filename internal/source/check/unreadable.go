package check

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source"
)

// UnreadableEvent keeps the whole of a body, or of a record in one, that could
// not be read. Its identity is its content, so a retry adds nothing.
func UnreadableEvent(body []byte, sender string, cause error) source.Event {
	why := Brief(cause.Error())
	return source.Event{
		Event: event.Event{
			Sender: sender, Type: event.Unreadable, Text: unreadablePrefix + why, Span: event.Span{Length: len(body)},
		},
		Identity:   fmt.Sprintf("\x00unreadable %x", sha256.Sum256(body)),
		Unreadable: why,
	}
}

const unreadablePrefix = "unreadable: "

// UnreadableCause returns why the bytes of an UnreadableEvent could not be read.
func UnreadableCause(e *event.Event) string { return strings.TrimPrefix(e.Text, unreadablePrefix) }

// Unreadable reports each new event that could not be read. It runs for every kind.
type Unreadable struct{}

// Needs implements source.Checker. An honest arrival reads no state.
func (Unreadable) Needs(source.Arrival) []string { return nil }

// Check implements source.Checker.
func (Unreadable) Check(s source.State, a source.Arrival) []source.Report {
	var found []event.UnreadableRecord
	for _, e := range a.Events {
		if e.Unreadable != "" && e.Novelty != source.Duplicate {
			found = append(found, event.UnreadableRecord{Position: e.StoredAt})
		}
	}
	return Count(s, event.KindUnreadable, found...)
}
