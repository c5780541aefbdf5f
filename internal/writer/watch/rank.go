package watch

import (
	"cmp"
	"slices"

	"cairn/internal/event"
)

// A Concern names one of a sender's live findings.
type Concern struct {
	ID    int64              `json:"id,string"`
	Kind  event.FindingKind  `json:"kind"`
	State event.FindingState `json:"state"`
}

var worstFirst = []Status{Silent, Never, Returned, Quiet, Active, Imported, Closed, Retired}

// Rank gives each sender its live findings, and sorts the worst to the top: those
// with an open finding, then by status, then the longest unheard.
func Rank(senders []Sender, findings []event.Finding) {
	concerns := map[event.SenderKey][]Concern{}
	for _, f := range findings {
		if f.State != event.Resolved {
			concerns[f.SenderKey] = append(concerns[f.SenderKey], Concern{f.ID, f.Kind, f.State})
		}
	}
	for i := range senders {
		senders[i].Findings = append([]Concern{}, concerns[senders[i].SenderKey]...)
	}
	slices.SortStableFunc(senders, func(a, b Sender) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.overdueSince(), b.overdueSince()))
	})
}

func (s *Sender) rank() int {
	rank := slices.Index(worstFirst, s.Status)
	if slices.ContainsFunc(s.Findings, func(c Concern) bool { return c.State == event.Open }) {
		return rank - len(worstFirst)
	}
	return rank
}

// overdueSince is zero for a sender that is on time, so that those keep their
// order of names and do not swap places with every delivery.
func (s *Sender) overdueSince() event.Time {
	if s.Status == Silent || s.Status == Quiet {
		return s.LastSeenAt
	}
	return 0
}
