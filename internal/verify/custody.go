package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"cairn/internal/custody"
	"cairn/internal/event"
	"cairn/internal/store"
)

// Custody is custody.Load, for whoever will build on the result: it fails unless each of
// its events is the one that was signed.
func Custody(ctx context.Context, o Options) (*custody.State, error) {
	report, err := settled(ctx, o, func(v *verifier) error {
		_, epochs, err := v.begin(nil)
		for i := 0; err == nil && i < len(v.custody.Read); i++ {
			err = v.checkRange(epochs, stretch{events: o.Trail, from: v.custody.Read[i], to: v.custody.Read[i] + 1})
		}
		return err
	})
	if err != nil {
		return nil, err
	} else if !report.OK() {
		return nil, fmt.Errorf("the record of retention, holds and redactions does not verify (%s); run `cairn verify`", report.Failures()[0])
	}
	return &report.Custody, nil
}

// loadCustody reads on trust what may be absent or erased. If one of those events was
// edited or planted, its own leaf fails later.
func (v *verifier) loadCustody(snap store.Snapshot) (err error) {
	if v.custody, err = custody.LoadUnder(v.ctx, v.Trail, snap.Epochs); err != nil {
		return err
	}
	v.report.Custody, v.breaksSeenTo = *v.custody, v.custody.BreaksSeenTo
	v.erased, v.findings = map[custody.Rewritten]bool{}, map[int64]event.Finding{}
	for _, r := range v.custody.Redactions {
		// A leaf's hash and a delivery's have different labels, so neither passes for the other.
		v.erased[custody.Rewritten{Position: r.Position, Hash: r.Leaf}] = true
		for _, d := range r.Deliveries {
			v.erased[d] = true
		}
	}
	for _, f := range v.custody.Findings {
		v.findings[f.ID] = f
	}
	return nil
}

// checkCustodySigned makes sure that each such event has a leaf to fail.
func (v *verifier) checkCustodySigned(epochs []epoch) {
	for _, position := range v.custody.Read {
		if !slices.ContainsFunc(epochs, func(e epoch) bool { return e.Start <= position && position < e.End() }) {
			v.report.problem("position %d speaks of retention, a hold or a redaction, but is under no checkpoint that the key leads to", position)
		}
	}
}

func (v *verifier) away(position int64) bool {
	m := v.custody.At(position)
	return m != nil && m.Away()
}

// missing reports those of the positions whose absence no retention event explains.
func (v *verifier) missing(s stretch, first, last int64) {
	for _, m := range v.custody.Departed {
		if !s.whole || !m.Away() || m.Last < first || m.First > last {
			continue
		}
		if first < m.First {
			v.report.damage(Missing, first, m.First-1)
		}
		first = m.Last + 1
	}
	if first <= last {
		v.report.damage(Missing, first, last)
	}
}

// justPurged reports whether a row lacks its bytes only because both have been removed
// since it was read.
func (v *verifier) justPurged(ctx context.Context, s stretch, position int64) bool {
	if !s.whole || !v.away(position) {
		return false
	}
	_, err := v.Trail.Event(ctx, position)
	return errors.Is(err, store.ErrNotFound)
}

// measure describes months by their signed events. The month table could be edited so as
// to have retention excuse the loss of newer ones.
func (v *verifier) measure(e *event.Event) {
	months := &v.report.Months
	if n := len(*months); n == 0 || (*months)[n-1].Month != e.Month {
		*months = append(*months, custody.Month{
			Month: e.Month, First: e.Position,
			FirstReceived: e.ReceivedAt, LastReceived: e.ReceivedAt, FirstOccurred: e.OccurredAt, LastOccurred: e.OccurredAt,
		})
	}
	m := &(*months)[len(*months)-1]
	m.Last, m.Events = e.Position, m.Events+1
	m.FirstReceived, m.LastReceived = min(m.FirstReceived, e.ReceivedAt), max(m.LastReceived, e.ReceivedAt)
	m.FirstOccurred, m.LastOccurred = min(m.FirstOccurred, e.OccurredAt), max(m.LastOccurred, e.OccurredAt)
}

// restate fills in what a retention event needs.
func (v *verifier) restate() {
	r := v.report
	r.Custody.Breaks, r.Custody.BreaksSeenTo = nil, v.breaksSeenTo
	for _, b := range r.Breaks {
		r.Custody.Breaks = append(r.Custody.Breaks, b.Break)
	}
	r.Custody.Findings = slices.SortedFunc(maps.Values(v.findings), func(a, b event.Finding) int { return cmp.Compare(a.ID, b.ID) })
	// Between two months may lie a break's hole, or acknowledged damage. It goes with the earlier.
	all := slices.Concat(r.Months, r.Custody.Departed)
	for i := range r.Months {
		m, next := &r.Months[i], int64(-1)
		if !slices.ContainsFunc(all, func(other custody.Month) bool { return other.Month < m.Month }) {
			m.First = 0
		}
		for _, other := range all {
			if other.Month > m.Month && (next < 0 || other.First < next) {
				next = other.First
			}
		}
		m.Last = max(m.Last, next-1)
	}
}

// checkArchive holds each archived month to the same leaves as it had in the database.
func (v *verifier) checkArchive(epochs []epoch) error {
	for _, m := range v.custody.Departed {
		if m.Files == nil || !m.Away() {
			continue
		}
		err := errNoArchive
		if v.Archive != nil {
			err = v.Archive.Read(v.ctx, m, func(events Events) error {
				return v.checkRange(epochs, stretch{events: events, from: m.First, to: m.Last + 1})
			})
		}
		if errors.Is(err, custody.ErrBadFile) {
			v.report.damage(BadFile, m.First, m.Last)
		} else if err != nil {
			v.report.Unchecked = append(v.report.Unchecked, fmt.Sprintf("the archived month %s: %v", m.Month, err))
		}
	}
	return v.ctx.Err()
}

var errNoArchive = errors.New("no archive was given")
