package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/store"
	"cairn/internal/writer/watch"
)

// A Verdict says in a word what is known of a sender's events in the period.
type Verdict string

// The verdicts.
const (
	Faulty          Verdict = "faulty"  // a live finding puts its record in doubt
	Silent          Verdict = "silent"  // for long enough to be a finding, whatever the rest proves
	Nothing         Verdict = "nothing" // no event arrived
	Unauthenticated Verdict = "unauthenticated"
	Imported        Verdict = "imported"
	Received        Verdict = "received"
	PartlyProven    Verdict = "partly_proven"
	Proven          Verdict = "proven"
)

var worstFirst = []Verdict{Faulty, Silent, Nothing, Unauthenticated, Imported, Received, PartlyProven, Proven}

// A Sender is one sender's part of a report.
type Sender struct {
	event.SenderKey
	Verdict Verdict `json:"verdict"`
	Counts
	// Chain is how far its own chain reaches over all time, not only in the period.
	Chain string `json:"chain"`
	// Faults are the kinds of its live findings that put its record in doubt.
	Faults   []event.FindingKind `json:"faults"`
	Silences []Silence           `json:"silences"`
	Notes    []string            `json:"notes"`
}

// A Silence is a time without a delivery that was long enough for a finding. Until is
// zero while it lasts.
type Silence struct {
	Since event.Time `json:"since"`
	Until event.Time `json:"until"`
}

func silenceOf(f event.Finding) (s Silence) {
	_ = json.Unmarshal(f.Evidence, &s)
	return s
}

// doubts holds the kinds of finding that put a sender's record in doubt.
var doubts = []event.FindingKind{
	event.KindGap, event.KindChainBreak, event.KindRollback, event.KindMissing, event.KindAltered,
	event.KindUnlisted, event.KindConflict, event.KindOversize, event.KindUnreadable,
}

// bearsOn reports whether f belongs in a report of p. Trouble in a record is often found
// late, and says nothing sure of when its events arrived, so it counts for as long as it is live.
func (p Period) bearsOn(f event.Finding) bool {
	switch {
	case f.Kind == event.KindSilent:
		s := silenceOf(f)
		return p.touches(s.Since, cmp.Or(s.Until, event.MaxTime))
	case f.State == event.Resolved:
		return p.touches(f.OpenedAt, f.ChangedAt)
	}
	return f.OpenedAt < p.To || slices.Contains(doubts, f.Kind) || f.Kind == event.KindDamage || f.Kind == event.KindLedgerBreak
}

// judge takes the findings of s that bear on p. A sender's chain proves what arrived, so it
// proves nothing of a stored trail that is damaged.
func (p Period) judge(s watch.Sender, arrived store.Arrivals, findings []event.Finding, damaged bool) Sender {
	j := Sender{SenderKey: s.SenderKey, Faults: []event.FindingKind{}, Silences: []Silence{}, Notes: []string{}}
	for _, f := range findings {
		if f.Kind == event.KindSilent {
			j.Silences = append(j.Silences, silenceOf(f))
		} else if f.State != event.Resolved && slices.Contains(doubts, f.Kind) {
			j.Faults = append(j.Faults, f.Kind)
		}
	}
	chained := arrived[store.Chained]
	j.Imported, j.Unauthenticated = arrived[store.Imported], arrived[store.Unauthenticated]
	j.Events = chained + arrived[store.Unchained] + j.Imported + j.Unauthenticated
	// A standing covers all time. Whatever it leaves unproven is taken to be in the period, if it could be.
	standing := cmp.Or(s.Standing, &check.Standing{Whole: true})
	if s.Standing != nil && standing.Whole && len(j.Faults) == 0 && !damaged {
		if standing.PendingSince < p.To {
			j.Pending = min(standing.Pending, chained)
		}
		j.Proven = max(chained-j.Pending-standing.Unproven, 0)
	}
	j.Received = arrived[store.Unchained] + chained - j.Proven - j.Pending
	j.Chain = standing.Summary

	switch {
	case len(j.Faults) > 0 || !standing.Whole:
		j.Verdict = Faulty
	case len(j.Silences) > 0:
		j.Verdict = Silent
	case j.Events == 0:
		j.Verdict = Nothing
	case j.Proven == j.Events:
		j.Verdict = Proven
	case j.Proven > 0:
		j.Verdict = PartlyProven
	case j.Unauthenticated > 0:
		j.Verdict = Unauthenticated
	case j.Imported == j.Events:
		j.Verdict = Imported
	default:
		j.Verdict = Received
	}
	if damaged && chained > 0 {
		j.Notes = append(j.Notes, "While the stored trail fails its check, none of its events counts as proven.")
	}
	p.annotate(&j, s, standing, chained)
	return j
}

func (p Period) annotate(j *Sender, s watch.Sender, standing *check.Standing, chained int64) {
	note := func(applies bool, format string, args ...any) {
		if applies {
			j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
		}
	}
	note(j.Verdict == Faulty && chained > 0, "While its record has a fault, from whatever time, none of its events counts as proven.")
	note(standing.From > 1, "Cairn joined its chain at number %d, and knows nothing of what came before.", standing.From)
	note(j.Chain != "" && j.Events > 0 && j.Events == j.Imported, "Its chain holds only as far as the imported files can be trusted.")
	note(s.Status == watch.Never, "It is configured, and has never delivered.")
	note(s.FirstSeenAt >= p.From.Add(config.Day), "First seen on %s.", date(s.FirstSeenAt))
	note(s.Retired() && s.RetiredAt < p.To, "Retired on %s.", date(s.RetiredAt))
	for _, silence := range j.Silences {
		note(silence.Until == 0, "Silent since %s.", check.Moment(silence.Since))
		note(silence.Until != 0, "Silent from %s to %s.", check.Moment(silence.Since), check.Moment(silence.Until))
	}
}

// includes reports whether s belongs in a report of p: it sent, or should have, or is in doubt.
func (p Period) includes(s watch.Sender, j Sender) bool {
	ended := s.Retired() && s.RetiredAt < p.From || s.Status == watch.Closed && s.LastSeenAt < p.From
	expected := s.LastSeenAt != 0 || s.Status == watch.Never
	return j.Events > 0 || s.FirstSeenAt < p.To && !ended && (expected || j.Verdict == Faulty)
}

func sortSenders(senders []Sender) {
	rank := func(s Sender) int { return slices.Index(worstFirst, s.Verdict) }
	slices.SortFunc(senders, func(a, b Sender) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Sender, b.Sender))
	})
}
