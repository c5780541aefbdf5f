package check

import (
	"slices"

	"cairn/internal/event"
	"cairn/internal/source"
)

// Oversize reports a refused body. Some senders retry one for ever, so a body
// that looks like a recent one is not new evidence.
func Oversize(s source.State, body event.OversizeBody) []source.Report {
	recent := Load[event.Tally[event.OversizeBody]](s, string(event.KindOversize)).Latest
	if slices.Contains(recent, body) {
		return nil
	}
	return Count(s, event.KindOversize, body)
}
