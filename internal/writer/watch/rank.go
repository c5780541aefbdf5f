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

// WorstFirst lists every status.
var WorstFirst = []Status{Silent, Never, Returned, Quiet, Active, Imported, Closed, Retired}

// AddFindings gives each sender its live findings.
func AddFindings(senders []Sender, findings []event.Finding) {
	concerns := map[event.SenderKey][]Concern{}
	for _, f := range findings {
		if f.State != event.Resolved {
			concerns[f.SenderKey] = append(concerns[f.SenderKey], Concern{f.ID, f.Kind, f.State})
		}
	}
	for i := range senders {
		senders[i].Findings = append([]Concern{}, concerns[senders[i].SenderKey]...)
	}
}

// A Place is where a sender stands in a list that has the worst at the top: those with an open
// finding, then by status, then the longest unheard, then by name.
type Place struct {
	Rank         int
	OverdueSince int64
	event.SenderKey
}

// Place needs the sender's findings.
func (s *Sender) Place() Place {
	return Place{Rank: s.rank(), OverdueSince: int64(s.overdueSince()), SenderKey: s.SenderKey}
}

// Compare returns a negative number if p comes before other.
func (p Place) Compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Rank, other.Rank), cmp.Compare(p.OverdueSince, other.OverdueSince),
		cmp.Compare(p.Source, other.Source), cmp.Compare(p.Sender, other.Sender))
}

func (s *Sender) rank() int {
	rank := slices.Index(WorstFirst, s.Status)
	if slices.ContainsFunc(s.Findings, func(c Concern) bool { return c.State == event.Open }) {
		return rank - len(WorstFirst)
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
