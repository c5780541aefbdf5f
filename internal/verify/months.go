package verify

import (
	"cmp"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store/custody"
)

// measure describes months by their signed events. The month table could be edited so as
// to have retention excuse the loss of newer ones.
func (v *verifier) measure(e *event.Event) {
	months := &v.report.Months
	if n := len(*months); n == 0 || (*months)[n-1].Month != e.Month {
		*months = append(*months, custody.Month{
			Month: e.Month, First: e.Position,
			FirstReceived: e.ReceivedAt, LastReceived: e.ReceivedAt, FirstOccurred: e.OccurredAt, LastOccurred: e.OccurredAt,
		})
	}
	m := &(*months)[len(*months)-1]
	m.Last, m.Events = e.Position, m.Events+1
	m.FirstReceived, m.LastReceived = min(m.FirstReceived, e.ReceivedAt), max(m.LastReceived, e.ReceivedAt)
	m.FirstOccurred, m.LastOccurred = min(m.FirstOccurred, e.OccurredAt), max(m.LastOccurred, e.OccurredAt)
}

// restate fills in what a retention event needs.
func (v *verifier) restate() {
	r := v.report
	r.Custody.Breaks, r.Custody.BreaksAcknowledgedTo = nil, v.breaksSeenTo
	for _, b := range r.Breaks {
		r.Custody.Breaks = append(r.Custody.Breaks, b.Break)
	}
	r.Custody.Findings = slices.SortedFunc(maps.Values(v.findings), func(a, b event.Finding) int { return cmp.Compare(a.ID, b.ID) })
	// Between two months may lie a break's hole, or acknowledged damage. It goes with the earlier.
	all := slices.Concat(r.Months, r.Custody.Removed)
	for i := range r.Months {
		m, next := &r.Months[i], int64(-1)
		if !slices.ContainsFunc(all, func(other custody.Month) bool { return other.Month < m.Month }) {
			m.First = 0
		}
		for _, other := range all {
			if other.Month > m.Month && (next < 0 || other.First < next) {
				next = other.First
			}
		}
		m.Last = max(m.Last, next-1)
	}
}
