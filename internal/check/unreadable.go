package check

import (
	"crypto/sha256"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/source"
)

// UnreadableEvent keeps the whole of a body that could not be read, for the
// Unreadable checker. Its identity is its content, so a retry adds nothing.
func UnreadableEvent(body []byte, sender string, cause error) source.Event {
	why := Brief(cause.Error())
	return source.Event{
		Event: event.Event{
			Sender: sender, Type: event.Unreadable, Text: "unreadable: " + why, Span: event.Span{Length: len(body)},
		},
		Identity: fmt.Sprintf("\x00unreadable %x", sha256.Sum256(body)),
		Claim:    why,
	}
}

// Unreadable reports each new event that UnreadableEvent made.
type Unreadable struct{}

type unreadable struct {
	Position int64  `json:"position"`
	Cause    string `json:"cause"`
}

// Needs implements source.Checker.
func (Unreadable) Needs(source.Arrival) []string { return []string{string(event.KindUnreadable)} }

// Check implements source.Checker.
func (Unreadable) Check(s source.State, a source.Arrival) []source.Report {
	var found []unreadable
	for _, e := range a.Events {
		if cause, _ := e.Claim.(string); e.Novelty != source.Duplicate {
			found = append(found, unreadable{e.StoredAt, cause})
		}
	}
	return Count(s, event.KindUnreadable, found, func(total int64, u unreadable) string {
		return fmt.Sprintf("%s not be read. The latest is kept whole at position %d: %s.",
			Plural(total, "delivery could", "deliveries could"), u.Position, u.Cause)
	})
}
