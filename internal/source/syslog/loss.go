package syslog

import (
	"fmt"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

// A Cause is why something was lost. Metrics and evidence hold these words.
type Cause string

// The causes.
const (
	SpoolFull   Cause = "spool_full"
	SpoolFailed Cause = "spool_failed"
	Kernel      Cause = "kernel"
	Closed      Cause = "closed"
	LostEnd           = Cause(CutOff)
	LostExcess        = Cause(Oversize)
)

// Causes lists them all, with the words for one loss, for several, and for the rest.
var Causes = []struct {
	Cause           Cause
	one, many, rest string
}{
	{SpoolFull, "message was", "messages were", "dropped because the spool was full; raise spool_size"},
	{SpoolFailed, "message was", "messages were", "dropped because the spool could not be written; check the data folder's disk"},
	{Kernel, "datagram was", "datagrams were", "dropped by the kernel; raise net.core.rmem_max, or send over TCP"},
	{Closed, "socket was", "sockets were", "closed while in use, at max_connections or at a stop, with whatever was on its way"},
	{LostEnd, "message was", "messages were", "cut off by a broken connection; search for type:" + Truncated},
	{LostExcess, "message was", "messages were", fmt.Sprintf("over the limit of %d MiB; search for type:%s", MaxMessage>>20, Truncated)},
}

// A Loss counts what was lost to one cause.
type Loss struct {
	Count int64      `json:"count"`
	First event.Time `json:"first_at"`
	Last  event.Time `json:"last_at"`
	// Peer is that of the latest, where it is known.
	Peer string `json:"last_peer,omitempty"`
}

// Losses is the evidence of a syslog source's missing finding.
type Losses map[Cause]Loss

// Add counts more.
func (l Losses) Add(cause Cause, more Loss) {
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
// The same totals can be given twice, so an unknown outcome counts nothing double.
func (l Losses) Report(s source.State, run string) []source.Report {
	runKey := lossesKey + "/" + run
	before, total := check.Load[Losses](s, runKey), check.Load[Losses](s, lossesKey)
	if total == nil {
		total = Losses{}
	}
	news := false
	for cause, loss := range l {
		if loss.Count -= before[cause].Count; loss.Count > 0 {
			total.Add(cause, loss)
			news = true
		}
	}
	if !news {
		return nil
	}
	check.Save(s, runKey, l)
	check.Save(s, lossesKey, total)
	var said []string
	for _, c := range Causes {
		if loss := total[c.Cause]; loss.Count > 0 {
			said = append(said, fmt.Sprintf("By %s, %s %s.", words.Time(loss.Last), words.Plural(loss.Count, c.one, c.many), c.rest))
		}
	}
	return []source.Report{{Kind: event.KindMissing, Detail: strings.Join(said, " "), Evidence: total, Worse: true}}
}
