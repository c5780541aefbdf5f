package syslog

import (
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
)

// Losses holds what a syslog source has lost, by cause.
type Losses map[event.LossCause]event.Loss

// Add counts more.
func (l Losses) Add(cause event.LossCause, more event.Loss) {
	sum, known := l[cause]
	if !known || more.First < sum.First {
		sum.First = more.First
	}
	if more.Last >= sum.Last {
		sum.Last, sum.Peer = more.Last, more.Peer
	}
	sum.Count += more.Count
	l[cause] = sum
}

const lossesKey = "losses"

// Report adds to a source's finding all that one run of a server has lost so far.
// Only the growth since that run last reported is added, so it is safe to report the same
// totals again after a commit whose outcome is unknown.
func (l Losses) Report(s source.State, run string) []source.Report {
	runKey := lossesKey + "/" + run
	before, total := check.Load[Losses](s, runKey), check.Load[Losses](s, lossesKey)
	if total == nil {
		total = Losses{}
	}
	grew := false
	for cause, loss := range l {
		loss.Count -= before[cause].Count
		if loss.Count > 0 {
			total.Add(cause, loss)
			grew = true
		}
	}
	if !grew {
		return nil
	}
	check.Save(s, runKey, l)
	check.Save(s, lossesKey, total)
	fact := event.SyslogLosses{ByCause: total, MaxMessage: MaxMessage, TruncatedType: Truncated}
	return []source.Report{{Kind: event.KindMissing, Fact: fact, Worse: true}}
}
