package watch

import (
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/words"
)

// Own is the sender of Cairn's findings about itself.
var Own = event.SenderKey{Source: event.Own, Sender: event.Own}

// ShortestOutage is the longest pause between ticks that is no outage. Below it, a
// restart cannot be told from another instance that has yet to tick.
const ShortestOutage = missedTicks * longestInterval

// The types of the events about an outage, which an index in each back end lists too.
// The bytes of each are the Outage.
const (
	OutageEnded     = "outage"
	OutageExplained = "outage.explained"
)

// OutagesKey is the state of Own that lists the outages, and so outlives their months.
const OutagesKey = "outages"

// An Outage is a time in which no instance is known to have served.
type Outage struct {
	// ID is the position of the event that recorded it.
	ID int64 `json:"id"`
	// Start is the last tick before it, and End the first after.
	Start  event.Time       `json:"start"`
	End    event.Time       `json:"end"`
	Sign   event.OutageSign `json:"sign"`
	Detail string           `json:"detail"`

	// The rest is empty until a person explains the outage.
	Cause       string     `json:"cause"`
	Remedy      string     `json:"remedy"`
	ExplainedBy string     `json:"explained_by"`
	ExplainedAt event.Time `json:"explained_at"`
}

// NewOutage returns the record of an outage that has just ended.
func NewOutage(period event.OutagePeriod) Outage {
	return Outage{ID: period.Position, Start: period.Start, End: period.End, Sign: period.Sign, Detail: words.Outage(period)}
}

// Period returns what Cairn itself knows of the outage.
func (o Outage) Period() event.OutagePeriod {
	return event.OutagePeriod{Position: o.ID, Start: o.Start, End: o.End, Sign: o.Sign}
}

// A Pause is what is known of the time between two ticks.
type Pause struct {
	// Length is on the database's clock.
	Length time.Duration
	// Timed is the time since this instance's own last tick, on a clock that nobody can
	// set. It is zero at its first.
	Timed time.Duration
	// Clean says that the tick before was made at a stop, and Broke that an epoch began since.
	Clean, Broke bool
}

// Sign says what p looks like.
func (p Pause) Sign() event.OutageSign {
	switch {
	case p.Broke:
		return event.SignRestored
	case p.Timed > 0 && p.Timed < p.Length/2:
		return event.SignClockJump
	case p.Timed > 0:
		return event.SignUnwritable
	case p.Clean:
		return event.SignStopped
	}
	return event.SignVanished
}

// Unexplained reports the outages that have no cause yet.
func Unexplained(all []Outage) source.Report {
	var fact event.UnexplainedOutages
	for _, o := range all {
		if o.ExplainedAt == 0 {
			fact.Add(o.Period())
		}
	}
	if fact.Count == 0 {
		return source.Report{Kind: event.KindOutage, Over: true}
	}
	return source.Report{Kind: event.KindOutage, Fact: fact}
}
