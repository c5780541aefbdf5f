package check

import (
	"cairn/internal/event"
	"cairn/internal/source"
)

// AddToTally adds items to the sender's stored tally for kind, and returns the result.
func AddToTally[T any](s source.State, kind event.FindingKind, items ...T) event.Tally[T] {
	tally := Load[event.Tally[T]](s, string(kind))
	tally.Add(items...)
	Save(s, string(kind), tally)
	return tally
}

// Count is AddToTally for a finding whose fact is the tally itself, which it reports as new
// evidence. With no items it does nothing.
func Count[T any](s source.State, kind event.FindingKind, items ...T) []source.Report {
	if len(items) == 0 {
		return nil
	}
	return []source.Report{{Kind: kind, Fact: AddToTally(s, kind, items...), Worse: true}}
}

// maxBrief is the most bytes of a sender's own text that a finding repeats.
const maxBrief = 200

// Brief fits a sender's own text into a finding.
func Brief(s string) string { return event.Shorten(event.Clean(s), maxBrief) }
