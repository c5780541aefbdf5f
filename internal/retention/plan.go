// Package retention takes whole months out of the database, into the archive or for good,
// and brings archived ones back. It records each step before it removes anything.
package retention

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cairn/internal/event"
	"cairn/internal/source/check"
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

// A Step is a month, where it is, and what becomes of it.
type Step struct {
	Month event.Month `json:"month"`
	First int64       `json:"first_position"`
	Last  int64       `json:"last_position"`
	// Place is database, archive, restored or dropped.
	Place  string `json:"place"`
	Action Action `json:"action"`
	Why    string `json:"why"`
}

// facts are what a plan follows from.
type facts struct {
	Policy
	now    event.Time
	months []store.Month
	uptime time.Duration
	sinks  map[string]store.Sink
	state  *custody.State
}

// Plan lists each month that has events, oldest first. It changes nothing.
func Plan(ctx context.Context, trail *store.Reader, p Policy, now event.Time) ([]Step, error) {
	f, err := gather(ctx, trail, p, now)
	if err != nil {
		return nil, err
	}
	return f.plan(ctx, trail)
}

func gather(ctx context.Context, trail *store.Reader, p Policy, now event.Time) (f facts, err error) {
	f = facts{Policy: p, now: now}
	if f.months, err = trail.Months(ctx); err != nil {
		return f, err
	}
	if f.sinks, err = trail.Sinks(ctx); err != nil {
		return f, err
	}
	if f.state, err = custody.Load(ctx, trail); err != nil {
		return f, err
	}
	clock, err := trail.UptimeClock(ctx)
	f.uptime = clock.Uptime
	return f, err
}

func (f facts) plan(ctx context.Context, trail *store.Reader) ([]Step, error) {
	end, err := trail.End(ctx)
	steps := []Step{}
	for i := 0; i < len(f.months) && err == nil; i++ {
		m := custody.Month{Month: f.months[i].Month, First: f.months[i].Start, Last: end - 1}
		if i+1 < len(f.months) {
			m.Last = f.months[i+1].Start - 1
		}
		if departed := f.state.Month(m.Month); departed != nil {
			m = *departed
		} else if m.Last < m.First {
			continue
		} else if last, failed := trail.Event(ctx, m.Last); failed == nil {
			m.LastReceived = last.ReceivedAt
		} else if !errors.Is(failed, store.ErrNotFound) {
			err = failed
		}
		steps = append(steps, f.step(m))
	}
	return steps, err
}

func (f facts) step(m custody.Month) Step {
	s := Step{Month: m.Month, First: m.First, Last: m.Last, Place: "database", Action: Keep}
	switch {
	case m.RemovedAt == 0:
	case m.Files == nil:
		s.Place, s.Why = "dropped", "dropped on "+day(m.RemovedAt)
		return s
	case m.Absent():
		s.Place = "archive"
	default:
		s.Place = "restored"
	}
	notDropped, notArchived := f.whyNotDrop(m), f.whyNotArchive(m)
	if notDropped == "" {
		s.Action, s.Why = Drop, "it is older than "+words.Plural(f.DropAfter, "month", "months")
	} else if s.Why = notDropped; s.Place != "archive" && f.Archive != nil && f.ArchiveAfter > 0 {
		if s.Why = notArchived + "; " + notDropped; notArchived == "" {
			s.Action, s.Why = ToArchive, "it is older than "+words.Plural(f.ArchiveAfter, "month", "months")
		}
	}
	if s.Action == Keep || s.Place == "archive" {
		return s
	}
	if m.RestoredUntil > f.now {
		s.Action, s.Why = Keep, "it was restored until "+day(m.RestoredUntil)
	}
	for _, name := range f.Sinks {
		if f.sinks[name].Next <= m.Last {
			s.Action, s.Why = Keep, fmt.Sprintf("the sink %s has yet to send it", name)
		}
	}
	return s
}

func day(t event.Time) string { return t.Std().Format(time.DateOnly) }

// due is when all of a month is n months old, and whether that has come. After a long
// stop a month takes events that arrive past its end, so its last one counts too.
func (f facts) due(m custody.Month, n int) (at event.Time, come bool) {
	at = max(m.Month.Start(n+1), event.At(m.LastReceived.Std().AddDate(0, n, 0)))
	return at, f.now >= at && f.months[len(f.months)-1].Month >= m.Month.Start(n+1).Month()
}

func (f facts) whyNotArchive(m custody.Month) string {
	if at, come := f.due(m, f.ArchiveAfter); !come {
		return "to be archived from " + day(at)
	}
	return ""
}

func (f facts) whyNotDrop(m custody.Month) string {
	at, come := f.due(m, f.DropAfter)
	switch hold := f.state.HoldOn(m.Month); {
	case hold != nil:
		return fmt.Sprintf("under the legal hold %d", hold.ID)
	case f.DropAfter == 0:
		return "retention is off"
	case !come:
		return "to be dropped from " + day(at)
	case m.Files != nil && f.Archive == nil:
		return "it is due, but its archive is not configured"
	}
	// The uptime clock does not jump, and stands still while no server runs.
	for _, next := range f.months {
		if next.Month <= m.Month {
			continue
		}
		if short := m.Month.Start(f.DropAfter+1).Sub(m.Month.Start(1)) - (f.uptime - next.Uptime); short > 0 && !f.TrustClock {
			return fmt.Sprintf("it is due by the clock, but Cairn must run for %s more to be sure that the clock has not jumped", check.Lasting(short))
		}
		break
	}
	return ""
}
