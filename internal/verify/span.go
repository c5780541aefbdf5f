package verify

import (
	"context"

	"cairn/internal/event"
)

// A Span is the positions that a signed document is about: from From up to, but not including, To.
type Span struct {
	From, To int64
	// HashFrom is the first position whose event is compared with its leaf. The events before it
	// are only counted, which is far quicker.
	HashFrom int64
	// Acknowledged is the damage that a person has accepted.
	Acknowledged Evidence
}

// countWindow is how many positions are counted at a time. If the count is wrong, the events
// of that window are checked one by one, to name the positions.
const countWindow = 1 << 16

// CheckSpan accounts for every position of a span in the database. It leaves out the months that
// retention has removed.
func CheckSpan(ctx context.Context, o Options, span Span) (*Report, error) {
	report, err := retryIfCustodyChanged(ctx, o, func(v *verifier) error { return v.checkSpan(span) })
	if err != nil {
		return nil, err
	}
	report.acknowledged = span.Acknowledged
	for i, damage := range report.Damage {
		report.Damage[i] = span.completeRun(damage)
	}
	return report, nil
}

// completeRun returns the acknowledged run of which found is a part, if an end of the span cut
// that run short. Otherwise it returns found. A part has another hash than the whole, so it would
// look like new damage.
func (s Span) completeRun(found event.Damage) event.Damage {
	for _, known := range s.Acknowledged.Damage {
		if known.Fault != found.Fault || found.First < known.First || found.Last > known.Last {
			continue
		}
		cutShort := known.First < max(s.From, s.HashFrom) || known.Last >= s.To
		if cutShort {
			return known.Damage
		}
		break
	}
	return found
}

func (v *verifier) checkSpan(span Span) error {
	if err := v.begin(false); err != nil {
		return err
	}
	for _, e := range v.epochs {
		from, to := max(span.From, e.Start), min(span.To, e.End())
		for _, part := range v.withoutAbsentMonths(from, to) {
			if err := v.countThenHash(e, part, span.HashFrom); err != nil {
				return err
			}
		}
	}
	return nil
}

// countThenHash counts the events of a range before hashFrom, and checks the rest in full.
func (v *verifier) countThenHash(e epoch, remaining eventRange, hashFrom int64) error {
	countTo := min(remaining.to, hashFrom)
	for remaining.from < countTo {
		window := remaining
		window.to = min(window.from+countWindow, countTo)
		stored, err := v.Trail.CountBetween(v.ctx, window.from, window.to)
		if err != nil {
			return err
		}
		if stored != window.to-window.from {
			if err := v.checkEvents(e, window); err != nil {
				return err
			}
		}
		remaining.from = window.to
	}
	if remaining.from >= remaining.to {
		return nil
	}
	return v.checkEvents(e, remaining)
}
