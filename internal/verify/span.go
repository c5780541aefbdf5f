package verify

import (
	"context"
	"slices"
)

// A Span is the positions that a document speaks of: from From up to, but not including, To.
type Span struct {
	From, To int64
	// Every position is accounted for. The events from HashFrom on are also held against
	// their leaves, which takes far longer than counting them.
	HashFrom int64
	// Accepted is the damage that a person has acknowledged.
	Accepted Harm
}

// countWindow is how many positions are counted at a time. If the count is wrong, the events
// of that window are checked one by one, to name the positions.
const countWindow = 1 << 16

// Account checks a Span of the events in the database. The months that are away are left out.
func Account(ctx context.Context, o Options, span Span) (*Report, error) {
	report, err := settled(ctx, o, func(v *verifier) error {
		_, epochs, err := v.begin(nil)
		if err != nil {
			return err
		}
		for _, e := range epochs {
			for _, part := range v.present(max(span.From, e.Start), min(span.To, e.End())) {
				if err := v.account(e, part, span.HashFrom); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	report.accepted = span.Accepted
	// A run that an end of the span has cut short is still the one that was acknowledged.
	for i, d := range report.Damage {
		whole := slices.IndexFunc(span.Accepted.Damage, func(a Damage) bool { return a.Fault == d.Fault && a.First <= d.First && d.Last <= a.Last })
		if whole >= 0 && (span.Accepted.Damage[whole].First < max(span.From, span.HashFrom) || span.Accepted.Damage[whole].Last >= span.To) {
			report.Damage[i] = span.Accepted.Damage[whole]
		}
	}
	return report, nil
}

// present returns the positions from up to, but not including, to, less the months that are away.
func (v *verifier) present(from, to int64) (parts []stretch) {
	for _, m := range v.custody.Removed {
		if m.Absent() && m.Last >= from && m.First < to {
			parts = append(parts, stretch{events: v.Trail, from: from, to: m.First})
			from = m.Last + 1
		}
	}
	return append(parts, stretch{events: v.Trail, from: from, to: to})
}

func (v *verifier) account(e epoch, s stretch, hashFrom int64) error {
	for s.from < min(s.to, hashFrom) {
		window := s
		window.to = min(s.from+countWindow, s.to, hashFrom)
		stored, err := v.Trail.CountBetween(v.ctx, window.from, window.to)
		if err == nil && stored != window.to-window.from {
			err = v.checkEpoch(e.Checkpoint, window)
		}
		if err != nil {
			return err
		}
		s.from = window.to
	}
	if s.from >= s.to {
		return nil
	}
	return v.checkEpoch(e.Checkpoint, s)
}
