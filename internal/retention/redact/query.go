package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/segment"
	"cairn/internal/store/custody"
)

// MostMatches is how many events one query may erase. Each redaction is kept for good, and adds a
// little to the work of every check of the trail.
const MostMatches = 100_000

// A Selection chooses the events to erase by a query, which is never stored.
type Selection struct {
	Query *query.Query
	// Before, unless it is zero, leaves out the matches from that position on.
	Before     int64
	By, Reason string
}

// A Listing is what a Selection finds in the database and the archive. Events that are redacted
// already are no matches.
type Listing struct {
	// End is the Before that selects the same events, whatever arrives later.
	End int64
	// Totals count the matches before End, in order of month and source.
	Totals []Total
	// Refused are those of them that cannot be erased.
	Refused []*Refusal
	// Later counts the matches from End on.
	Later int
	// Earlier counts the events that were erased before for the same reason. A run that was stopped
	// may have left their quotes and old files, and the query can no longer find them.
	Earlier int
	// Damaged and Warnings say what could not be searched.
	Damaged  event.Ranges
	Warnings []event.Warning
	// These count the events that do not match, but have the query's words in their bytes. Those
	// of Cairn's own are mostly records of searches.
	Mentions, OwnMentions int

	job      *job
	accepted []*target
}

// A Total counts the matches of one source in one month.
type Total struct {
	Month            event.Month
	Source           string
	Matches, Refused int
}

// Matches counts the matches before End.
func (l *Listing) Matches() (count int) {
	for _, total := range l.Totals {
		count += total.Matches
	}
	return count
}

// Erasable counts the matches that Erase would erase.
func (l *Listing) Erasable() int { return l.Matches() - len(l.Refused) }

// Complete reports whether every event was searched.
func (l *Listing) Complete() bool { return len(l.Damaged) == 0 && len(l.Warnings) == 0 }

// Erase erases the matches that are not refused, and finishes the earlier runs that gave the same
// reason. An error that is Unfinished comes with the Outcome.
func (l *Listing) Erase() (Outcome, error) {
	if err := l.job.checkHoldsAreKnown(); err != nil {
		return Outcome{}, err
	}
	return l.job.run(l.accepted)
}

// A match is where one matching event is, and the Total that counts it.
type match struct {
	position int64
	total    *Total
}

// List finds the matches, and visits each in order of position. It changes nothing.
func (e Eraser) List(ctx context.Context, s Selection, visit func(*event.Event)) (*Listing, error) {
	if s.Query.Root == nil {
		return nil, errors.New("the query is empty, and would match every event")
	}
	if err := s.checkReason(); err != nil {
		return nil, err
	}
	// The end is read first, so that the job's checkpoints cover every match.
	end, err := e.Trail.End(ctx)
	if err != nil {
		return nil, err
	}
	j, err := e.begin(ctx)
	if err != nil {
		return nil, err
	}
	for _, m := range j.state.Removed {
		if m.Files != nil && e.Archive == nil {
			return nil, fmt.Errorf("%s is in the archive, where the query cannot reach; give the file with [archive] as --config", m.Month)
		}
	}
	l := &Listing{job: j, End: min(cmp.Or(s.Before, end), end)}
	matches, err := l.find(s.Query, end, visit)
	if err != nil {
		return nil, err
	}
	return l, l.check(s, matches)
}

// find searches the positions before end.
func (l *Listing) find(q *query.Query, end int64, visit func(*event.Event)) (matches []match, err error) {
	j := l.job
	view, err := j.newView()
	if err != nil {
		return nil, err
	}
	totals := map[Total]*Total{}
	add := func(events []event.Event) error {
		for i := range events {
			e := &events[i]
			switch {
			case j.redacted[e.Position] != nil:
			case e.Position >= l.End:
				l.Later++
			case len(matches) == MostMatches:
				return errTooMany{e.Position}
			default:
				key := Total{Month: e.Month, Source: e.Source}
				totals[key] = cmp.Or(totals[key], new(key))
				matches = append(matches, match{e.Position, totals[key]})
				visit(e)
			}
		}
		return nil
	}
	runs, err := j.separateRuns(end)
	if err != nil {
		return nil, err
	}
	request := search.Request{Query: q}
	for _, run := range runs {
		err := search.EachRun(j.ctx, view, request, run[0], run[1]+1, add)
		if errors.Is(err, segment.ErrDamaged) {
			l.Damaged.Add(run[0], run[1])
		} else if err != nil {
			return nil, err
		}
	}
	l.Warnings = view.DamageWarnings()
	return matches, l.countMentions(view, q, runs)
}

// errTooMany names the first match that is past the limit.
type errTooMany struct{ position int64 }

func (e errTooMany) Error() string {
	return fmt.Sprintf("more than %d events match; narrow the query, or take the first of them with --before %d", MostMatches, e.position)
}

// separateRuns divides the positions before end at the start and end of every file. Damage to
// one file then keeps no other from being searched.
func (j *job) separateRuns(end int64) (runs []event.Range, err error) {
	files, err := j.filesBetween(0, end)
	starts := []int64{0, end}
	for _, file := range files {
		starts = append(starts, file.First, min(file.Last+1, end))
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	for i := 1; i < len(starts); i++ {
		runs = append(runs, event.Range{starts[i-1], starts[i] - 1})
	}
	return runs, err
}

// check finds which of the matches can be erased, and counts them.
func (l *Listing) check(s Selection, matches []match) error {
	totalOf := map[int64]*Total{}
	var requests []Request
	for _, m := range matches {
		if !l.Damaged.Has(m.position) {
			totalOf[m.position] = m.total
			requests = append(requests, Request{Position: m.position, By: s.By, Reason: s.Reason})
		}
	}
	reason := event.Clean(s.Reason)
	for _, r := range l.job.state.Redactions {
		if isByHand(r) && r.Reason == reason {
			requests = append(requests, Request{Position: r.Position, By: r.By, Reason: r.Reason})
			l.Earlier++
		}
	}
	targets, err := l.job.check(requests)
	if err != nil {
		return err
	}
	totals := map[*Total]bool{}
	for _, t := range targets {
		if !t.isRefused() {
			l.accepted = append(l.accepted, t)
		}
		total := totalOf[t.Position]
		if total == nil {
			continue
		}
		totals[total] = true
		total.Matches++
		// An event that quotes another match goes with that one.
		if t.isRefused() && !l.job.quoting[t.Position] {
			total.Refused++
			l.Refused = append(l.Refused, t.refusal)
		}
	}
	for total := range totals {
		l.Totals = append(l.Totals, *total)
	}
	slices.SortFunc(l.Totals, func(a, b Total) int { return cmp.Or(cmp.Compare(a.Month, b.Month), cmp.Compare(a.Source, b.Source)) })
	return nil
}

// isByHand reports whether someone asked for a redaction, and it left no dedupe columns behind.
func isByHand(r custody.Redaction) bool { return r.Was == "" && !r.OfFormat1() }
