// Package retention takes whole months out of the database, into the archive or for good,
// and brings archived ones back. It also drops from a month the sources whose periods are shorter
// than the longest. It records each step before it removes anything.
package retention

import (
	"context"
	"errors"
	"time"

	"cairn/internal/event"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/words"
)

// An Action is what is due to happen to a month.
type Action string

// The actions.
const (
	Keep      Action = "keep"
	ToArchive Action = "archive"
	Drop      Action = "drop"
)

// A Place is where a month's events are.
type Place string

// The places. A month that is Restored is in both the database and the archive.
const (
	InDatabase Place = "database"
	InArchive  Place = "archive"
	Restored   Place = "restored"
	Dropped    Place = "dropped"
)

// A Step is a month, where it is, and what becomes of it.
type Step struct {
	// Source is set if the step is about only that source's events in the month.
	Source string      `json:"-"`
	Month  event.Month `json:"month"`
	First  int64       `json:"first_position"`
	Last   int64       `json:"last_position"`
	Place  Place       `json:"place"`
	Action Action      `json:"action"`
	Why    Reasons     `json:"why"`
}

// Reasons explain a Step. In JSON they are one string of English.
type Reasons []event.RetentionReason

// MarshalText implements encoding.TextMarshaler.
func (r Reasons) MarshalText() ([]byte, error) { return []byte(words.RetentionReasons(r)), nil }

// A PlanReader is the part of the store that a plan is made from.
type PlanReader interface {
	periodReader
	sizeReader
	Custody(ctx context.Context) (*custody.State, error)
	Months(ctx context.Context) ([]store.Month, error)
	Sinks(ctx context.Context) (map[string]store.Sink, error)
	UptimeClock(ctx context.Context) (store.UptimeClock, error)
	End(ctx context.Context) (int64, error)
	Event(ctx context.Context, position int64) (*event.Event, error)
}

// Plan lists each month that has events, oldest first. Before a month come the sources that are
// due to leave it ahead of the rest. It changes nothing.
func Plan(ctx context.Context, trail PlanReader, policy Policy, now event.Time) ([]Step, error) {
	p, err := newPlanner(ctx, trail, policy, now)
	if err != nil {
		return nil, err
	}
	return p.plan(ctx, trail)
}

// A planner holds everything that decides what becomes of a month, and of each source in it.
type planner struct {
	Policy
	now    event.Time
	months []store.Month
	uptime time.Duration
	sinks  map[string]store.Sink
	state  *custody.State
	// remembered holds the period that each source had when it was last configured.
	remembered map[string]int
	// sizes has the months that have not been dropped, once they have been measured.
	sizes map[event.Month]monthSizes
}

func newPlanner(ctx context.Context, trail PlanReader, policy Policy, now event.Time) (*planner, error) {
	months, err := trail.Months(ctx)
	if err != nil {
		return nil, err
	}
	sinks, err := trail.Sinks(ctx)
	if err != nil {
		return nil, err
	}
	state, err := trail.Custody(ctx)
	if err != nil {
		return nil, err
	}
	clock, err := trail.UptimeClock(ctx)
	if err != nil {
		return nil, err
	}
	p := &planner{
		Policy: policy, now: now, months: months, uptime: clock.Uptime, sinks: sinks, state: state,
		remembered: map[string]int{}, sizes: map[event.Month]monthSizes{},
	}
	return p, p.recallSenders(ctx, trail)
}

func (p *planner) plan(ctx context.Context, trail PlanReader) ([]Step, error) {
	months, err := p.describeMonths(ctx, trail)
	if err != nil {
		return nil, err
	}
	// While all periods are equal, it does not matter which sources a month holds.
	if !p.periodsAreEqual() {
		if err := p.measure(ctx, trail, months); err != nil {
			return nil, err
		}
	}
	steps := []Step{}
	for _, m := range months {
		steps = append(steps, p.sourcesDue(m)...)
		steps = append(steps, p.step(m))
	}
	return steps, nil
}

// describeMonths returns each month that has had events, from tables that have not been verified.
func (p *planner) describeMonths(ctx context.Context, trail PlanReader) (months []custody.Month, err error) {
	end, err := trail.End(ctx)
	if err != nil {
		return nil, err
	}
	for i, row := range p.months {
		if removed := p.state.Month(row.Month); removed != nil {
			months = append(months, *removed)
			continue
		}
		m := custody.Month{Month: row.Month, First: row.Start, Last: end - 1}
		if i+1 < len(p.months) {
			m.Last = p.months[i+1].Start - 1
		}
		if m.Last < m.First {
			continue // The month has no events.
		}
		last, err := trail.Event(ctx, m.Last)
		if err == nil {
			m.LastReceived = last.ReceivedAt
		} else if !errors.Is(err, store.ErrNotFound) && !errors.Is(err, segment.ErrDamaged) {
			return nil, err
		}
		for _, e := range p.state.Expiries.Overlapping(m.Last, m.Last) {
			m.LastReceived = max(m.LastReceived, e.LastReceived)
		}
		months = append(months, m)
	}
	return months, nil
}
