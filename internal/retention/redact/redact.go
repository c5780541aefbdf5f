// Package redact erases events, and leaves holes that verify accepts and anyone can see.
package redact

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/trail"
)

// A Request names an event, and who erases it and why.
type Request struct {
	Position   int64
	By, Reason string
}

// A Result says what was done about one event.
type Result struct {
	Position int64
	// Record is the position of the event that tells of it, and Deliveries counts the stored
	// bodies that held its bytes. Both are zero if there was nothing left to erase.
	Record     int64
	Deliveries int
	// Earlier is set if the event was redacted already.
	Earlier *custody.Redaction
	// Departed is the event's month, if that was dropped or the archive has a copy of it.
	Removed *custody.Month
}

// An Outcome says what was done in all.
type Outcome struct {
	// Results are in order of position.
	Results []Result
	// Quoting counts Cairn's own events that were erased too, because they quoted one of those.
	Quoting int
	// Unsearched are the later months that are in the archive, and may hold copies or quotes.
	Unsearched []event.Month
}

// An Eraser redacts in one trail. Its Writer has the role that owns the tables, and its Trail
// reads the same database, never a replica.
type Eraser struct {
	Writer *trail.Writer
	Trail  *store.Reader
	// AnySize lets PostgreSQL rewrite a table however long ingest must wait for that.
	AnySize bool
}

// Event is Erase, for one event.
func Event(ctx context.Context, w *trail.Writer, reader *store.Reader, r Request) (Result, error) {
	outcome, err := Eraser{Writer: w, Trail: reader}.Erase(ctx, []Request{r})
	if err != nil {
		return Result{}, err
	}
	return outcome.Results[0], nil
}

// Erase erases each event's columns and bytes, the copies of those bytes that came again with
// other events, and whatever Cairn has quoted of it. All that is left is its source, sender
// and times. Then it scrubs the database's files, once.
//
// If any request is refused, nothing is changed. After any other failure, the same requests
// finish the job. An error of store.ErrUnscrubbed comes with the Outcome.
func (e Eraser) Erase(ctx context.Context, requests []Request) (Outcome, error) {
	j, err := e.begin(ctx)
	if err != nil {
		return Outcome{}, err
	}
	requests = slices.SortedFunc(slices.Values(requests), func(a, b Request) int { return cmp.Compare(a.Position, b.Position) })
	requests = slices.CompactFunc(requests, func(a, b Request) bool { return a.Position == b.Position })
	var targets []*target
	for _, r := range requests {
		t, err := j.target(r)
		if err != nil {
			return Outcome{}, err
		}
		targets = append(targets, t)
	}
	return j.run(targets)
}

// A job is one run of an Eraser.
type job struct {
	Eraser
	ctx context.Context
	// record is read again after each commit.
	record
}

func (e Eraser) begin(ctx context.Context) (*job, error) {
	j := &job{Eraser: e, ctx: ctx}
	return j, j.loadRecord()
}

func (j *job) loadRecord() (err error) {
	j.record, err = signedRecord(j.ctx, j.Trail, j.Writer.Key)
	return err
}

// perCommit bounds how long ingest waits for one commit of a redaction.
const perCommit = 500

// run takes targets in order of position.
func (j *job) run(targets []*target) (outcome Outcome, err error) {
	if len(targets) == 0 {
		return outcome, nil
	}
	quotes := newQuotes(j, targets)
	// This first search changes nothing. It finds what would stop the job half way.
	if _, _, err := quotes.find(quotes.first); err != nil {
		return outcome, err
	}
	err = j.Writer.Store.Scrub(j.ctx, func() (erased store.Erased, err error) {
		standing := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return !t.standing })
		for some := range slices.Chunk(standing, perCommit) {
			if err := j.erase(some); err != nil {
				return erased, err
			}
		}
		// This puts back any marks that damage to a sender's state has taken.
		if _, err := j.learn(j.state.Redactions); err != nil {
			return erased, err
		}
		quoting, err := quotes.erase()
		if err != nil {
			return erased, err
		}
		outcome = j.outcome(targets, quoting)
		months, err := j.monthsChanged(targets)
		return store.Erased{Months: months, AnySize: j.AnySize}, err
	})
	return outcome, err
}

// erase erases events and their copies. A copy may arrive while the first search for copies
// runs, but no later, because the writer then knows the event.
func (j *job) erase(targets []*target) error {
	for from, first := targets[0].event.Delivery, true; ; first = false {
		end, err := j.Trail.End(j.ctx)
		if err != nil {
			return err
		}
		rewrites, err := j.rewrites(targets, from, end)
		if err != nil || !first && len(rewrites) == 0 {
			return err
		}
		if err := j.commit(targets, rewrites, nil); err != nil {
			return err
		}
		from = end
	}
}

func (j *job) outcome(targets []*target, quoting int) Outcome {
	o := Outcome{Quoting: quoting}
	for _, t := range targets {
		o.Results = append(o.Results, t.result)
	}
	for _, m := range j.state.Removed {
		if m.Absent() && m.Files != nil && m.First > targets[0].Position {
			o.Unsearched = append(o.Unsearched, m.Month)
		}
	}
	return o
}

// monthsChanged goes by the signed records, so that it covers an earlier run that was not scrubbed.
func (j *job) monthsChanged(targets []*target) ([]event.Month, error) {
	var records []*custody.Redaction
	for _, t := range targets {
		if r := j.redacted[t.Position]; r != nil {
			records = append(records, r)
		}
	}
	for _, r := range j.redacted {
		if r.Was != "" && r.Position > targets[0].Position {
			records = append(records, r)
		}
	}
	var deliveries []int64
	for _, r := range records {
		for _, d := range r.Deliveries {
			deliveries = append(deliveries, d.Position)
		}
	}
	rows, err := j.Trail.EventsAt(j.ctx, deliveries)
	months := map[event.Month]bool{}
	for _, e := range rows {
		months[e.Month] = true
	}
	return slices.Sorted(maps.Keys(months)), err
}

// away reports whether a position's month is out of the database, or on its way out or in.
// The archive's files must go on matching what is signed, so no row of it may change.
func (j *job) away(position int64) bool {
	m := j.state.At(position)
	return m != nil && m.Absent()
}
