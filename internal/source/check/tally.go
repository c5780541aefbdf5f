package check

import (
	"cairn/internal/event"
	"cairn/internal/source"
)

// maxLatest bounds a finding's evidence. Each earlier item is in an earlier
// change of the finding, or can be searched for.
const maxLatest = 20

// A Tally is the evidence of a finding that only grows: a count and the latest
// items, newest last.
type Tally[T any] struct {
	Count  int64 `json:"count"`
	Latest []T   `json:"latest"`
}

// Add counts items.
func (t *Tally[T]) Add(items ...T) {
	t.Count += int64(len(items))
	t.Latest = append(t.Latest, items...)
	t.Latest = t.Latest[max(len(t.Latest)-maxLatest, 0):]
}

// Count adds items to the sender's tally for kind and reports the result. detail
// gets the total and the newest item. With no items it does nothing.
func Count[T any](s source.State, kind event.FindingKind, items []T, detail func(total int64, newest T) string) []source.Report {
	if len(items) == 0 {
		return nil
	}
	tally := Load[Tally[T]](s, string(kind))
	tally.Add(items...)
	Save(s, string(kind), tally)
	return []source.Report{{Kind: kind, Detail: detail(tally.Count, items[len(items)-1]), Evidence: tally, Worse: true}}
}

// Brief fits a sender's own text into a finding.
func Brief(s string) string { return event.Shorten(event.Clean(s), 200) }
