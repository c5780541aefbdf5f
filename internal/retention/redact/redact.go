// Package redact erases events, and leaves in the place of each a row that says so. A signed
// record of the redaction lets verify accept that row.
package redact

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/search"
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
	// Removed is the event's month, if that was dropped or the archive has a copy of it.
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

// A Reader is the part of the store that an Eraser reads.
type Reader interface {
	SignedReader
	search.Trail
	EventsAt(ctx context.Context, positions []int64) ([]event.Event, error)
	Catalogue(ctx context.Context) (*store.Catalogue, error)
	DeliveriesFrom(ctx context.Context, sender event.SenderKey, from, to int64) ([]int64, error)
	Findings(ctx context.Context) ([]event.Finding, error)
	AllStates(ctx context.Context, sender event.SenderKey) ([]store.State, error)
}

// An Eraser redacts in one trail. Its Writer has the role that owns the tables, and its Trail
// reads the same database, never a replica.
type Eraser struct {
	Writer *trail.Writer
	Trail  Reader
	// AnySize lets PostgreSQL rewrite a table however long ingest must wait for that.
	AnySize bool
}

// Event is Erase, for one event.
func Event(ctx context.Context, w *trail.Writer, reader Reader, r Request) (Result, error) {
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
	var targets []*target
	for _, r := range onePerPosition(requests) {
		t, err := j.target(r)
		if err != nil {
			return Outcome{}, err
		}
		targets = append(targets, t)
	}
	return j.run(targets)
}

// onePerPosition returns the first request for each position, in order of position.
func onePerPosition(requests []Request) []Request {
	sorted := slices.Clone(requests)
	slices.SortStableFunc(sorted, func(a, b Request) int { return cmp.Compare(a.Position, b.Position) })
	return slices.CompactFunc(sorted, func(a, b Request) bool { return a.Position == b.Position })
}

// A job is one run of an Eraser.
type job struct {
	Eraser
	ctx context.Context
	// signedState is read again after each commit.
	signedState
}

func (e Eraser) begin(ctx context.Context) (*job, error) {
	j := &job{Eraser: e, ctx: ctx}
	return j, j.reloadSigned()
}

func (j *job) reloadSigned() (err error) {
	j.signedState, err = readSigned(j.ctx, j.Trail, j.Writer.Key)
	return err
}

// These bound how long ingest waits for one commit of a redaction, and the memory that it takes.
const (
	targetsPerCommit  = 500
	segmentsPerCommit = 16
)

// batchLength returns how many of the targets, which are in order of position, go into one commit.
func batchLength(targets []*target, catalogue *store.Catalogue) int {
	segments := map[*store.Segment]bool{}
	for i, t := range targets {
		segments[catalogue.At(t.Position)] = true
		if i == targetsPerCommit || len(segments) > segmentsPerCommit {
			return i
		}
	}
	return len(targets)
}

// run erases the targets, which are in order of position, and everything that quotes them.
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
		pending := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return !t.needsErasing })
		catalogue, err := j.Trail.Catalogue(j.ctx)
		if err != nil {
			return erased, err
		}
		for len(pending) > 0 {
			batch := pending[:batchLength(pending, catalogue)]
			if err := j.erase(batch); err != nil {
				return erased, err
			}
			pending = pending[len(batch):]
		}
		// Damage to a sender's state may have lost fingerprints, so all are stored again.
		if _, err := j.rememberInWriter(j.state.Redactions); err != nil {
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

// erase erases events and their copies. A new copy may arrive while the first search runs, so
// it then searches what has arrived since. No copy is stored after the first commit, because
// that gives the writer the events' fingerprints.
func (j *job) erase(targets []*target) error {
	from := targets[0].event.Delivery
	for pass := 1; ; pass++ {
		end, err := j.Trail.End(j.ctx)
		if err != nil {
			return err
		}
		rewrites, err := j.rewrites(targets, from, end)
		if err != nil {
			return err
		}
		if pass > 1 && len(rewrites) == 0 {
			return nil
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

// monthsChanged returns the months whose files must be scrubbed. It works from the signed
// records and not from this job's own changes, so that it covers an earlier run that was
// stopped before it scrubbed.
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

// inAbsentMonth reports whether a position's month is out of the database, or is being removed
// or restored. No row of such a month may change, because its files in the archive must go on
// matching what is signed.
func (j *job) inAbsentMonth(position int64) bool {
	m := j.state.At(position)
	return m != nil && m.Absent()
}
