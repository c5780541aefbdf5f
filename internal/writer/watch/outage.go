package watch

import (
	"fmt"
	"slices"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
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

// A Sign is what Cairn itself could tell of an outage.
type Sign string

// The signs.
const (
	Stopped    Sign = "stopped"
	Vanished   Sign = "vanished"
	Unwritable Sign = "unwritable"
	ClockJump  Sign = "clock_jump"
	Restored   Sign = "restored"
)

var signs = map[Sign]string{
	Stopped:    "Cairn had been stopped.",
	Vanished:   "Cairn ended without a clean stop, or had lost its database, or the clock was set forward.",
	Unwritable: "Cairn was running but could not write to its database, or was frozen.",
	ClockJump:  "Cairn's own timer counted far less, so possibly the clock jumped and nothing was down, or the machine was suspended.",
	Restored:   "The ledger broke meanwhile. If the database was restored, Cairn may have been serving for much of this time.",
}

// An Outage is a time in which no instance is known to have served.
type Outage struct {
	// ID is the position of the event that recorded it.
	ID int64 `json:"id"`
	// Start is the last tick before it, and End the first after.
	Start  event.Time `json:"start"`
	End    event.Time `json:"end"`
	Sign   Sign       `json:"sign"`
	Detail string     `json:"detail"`

	// The rest is a person's word, and empty until they give it.
	Cause       string     `json:"cause"`
	Remedy      string     `json:"remedy"`
	ExplainedBy string     `json:"explained_by"`
	ExplainedAt event.Time `json:"explained_at"`
}

// NewOutage words an outage that has just ended.
func NewOutage(id int64, start, end event.Time, sign Sign) Outage {
	return Outage{ID: id, Start: start, End: end, Sign: sign, Detail: fmt.Sprintf("Cairn is not known to have served for %s, from %s to %s. %s",
		words.Duration(end.Sub(start)), words.Time(start), words.Time(end), signs[sign])}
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
func (p Pause) Sign() Sign {
	switch {
	case p.Broke:
		return Restored
	case p.Timed > 0 && p.Timed < p.Length/2:
		return ClockJump
	case p.Timed > 0:
		return Unwritable
	case p.Clean:
		return Stopped
	}
	return Vanished
}

// Unexplained reports the outages that have no cause yet.
func Unexplained(all []Outage) source.Report {
	type brief struct {
		Position int64      `json:"position"`
		Start    event.Time `json:"start"`
		End      event.Time `json:"end"`
	}
	waiting := slices.DeleteFunc(slices.Clone(all), func(o Outage) bool { return o.ExplainedAt != 0 })
	if len(waiting) == 0 {
		return source.Report{Kind: event.KindOutage, Over: true}
	}
	var evidence check.Tally[brief]
	for _, o := range waiting {
		evidence.Add(brief{o.ID, o.Start, o.End})
	}
	detail := waiting[len(waiting)-1].Detail
	if len(waiting) > 1 {
		detail += " " + words.Plural(len(waiting)-1, "earlier outage has", "earlier outages have") + " no cause recorded either."
	}
	return source.Report{Kind: event.KindOutage, Detail: detail, Evidence: evidence}
}
