package report

import (
	"errors"

	"cairn/internal/config"
	"cairn/internal/event"
)

// A Period is a range of times of arrival. From is inclusive and To exclusive. Each is a midnight
// in UTC, except that a period which includes today ends when its report is made.
type Period struct {
	From event.Time `json:"from"`
	To   event.Time `json:"to"`
}

// midnight returns the start of the day that t is in, in UTC.
func midnight(t event.Time) event.Time { return event.At(t.Std().Truncate(config.Day)) }

// roundUpToDay returns the first midnight that is not before t.
func roundUpToDay(t event.Time) event.Time { return midnight(t - 1).Add(config.Day) }

// NewPeriod widens the times to whole days. If from is nil, the period starts on the day that the
// trail began. If to is nil, it ends now.
func NewPeriod(from, to *event.Time, began, now event.Time) (Period, error) {
	p := Period{From: midnight(min(began, now)), To: now}
	if to != nil && *to < now {
		p.To = min(roundUpToDay(*to), now)
	}
	switch {
	case from == nil && p.From >= p.To:
		return p, errors.New("the trail began on " + date(began) + ", after the period's end; give a later end")
	case from == nil:
		// The period starts with the trail.
	case *from > now:
		return p, errors.New("the period has not begun; give an earlier start")
	case to != nil && *from >= *to:
		return p, errors.New("the period is empty, since its end is left out; give a later end")
	default:
		p.From = midnight(*from)
	}
	// The first instant of 1970 is the zero Time, which JSON writes as no time at all. So a period
	// that would start then starts a day earlier.
	if p.From == 0 {
		p.From = p.From.Add(-config.Day)
	}
	return p, nil
}

// overlaps reports whether any time from first to last is in the period.
func (p Period) overlaps(first, last event.Time) bool { return first < p.To && last >= p.From }
