// Package redact erases events, and leaves in the place of each a row that says so. A signed
// record of the redaction lets verify accept that row.
package redact

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/segment"
	"cairn/internal/segment/archive"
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
	// Expired is set if the event was dropped with its source, ahead of its month.
	Expired *custody.Expiry
}

// An Outcome says what was done in all.
type Outcome struct {
	// Results are in order of position.
	Results []Result
	// Quoting counts Cairn's own events that were erased too, because they quoted one of those.
	Quoting int
	// FilesRewritten counts the new files that were signed in the archive.
	FilesRewritten int
	// Unsearched are the later months that may hold copies or quotes, and are in an archive that
	// the Eraser was not given. Damaged are the positions that could not be searched for copies.
	Unsearched []event.Month
	Damaged    event.Ranges
}

// A Reader is the part of the store that an Eraser reads.
type Reader interface {
	SignedReader
	search.Trail
	EventsAt(ctx context.Context, positions []int64) ([]event.Event, error)
	Catalogue(ctx context.Context) (*store.Catalogue, error)
	RowDeliveries(ctx context.Context, sender event.SenderKey, from, to int64) ([]int64, error)
	ExpiryAt(ctx context.Context, state *custody.State, position int64) (*custody.Expiry, error)
	Findings(ctx context.Context) ([]event.Finding, error)
	AllStates(ctx context.Context, sender event.SenderKey) ([]store.State, error)
}

// An Eraser redacts in one trail. Its Writer has the role that owns the tables, and its Trail
// reads the same database, never a replica.
type Eraser struct {
	Writer *trail.Writer
	Trail  Reader
	// Archive is nil to leave the archive's files as they are.
	Archive *archive.Archive
	// AnySize lets PostgreSQL rewrite a table however long ingest must wait for that.
	AnySize bool
}

// Erase erases each event's columns and bytes, the copies of those bytes that came again with
// other events, and whatever Cairn has quoted of it. All that is left is its source, sender
// and times. Then it removes the archive's old files, and scrubs the database's, once.
//
// If any request is refused, nothing is changed. After any other failure, the same requests
// finish the job. An error that is Unfinished comes with the Outcome.
func (e Eraser) Erase(ctx context.Context, requests []Request) (Outcome, error) {
	j, err := e.begin(ctx)
	if err != nil {
		return Outcome{}, err
	}
	targets, err := j.check(requests)
	if err != nil {
		return Outcome{}, err
	}
	again, err := j.storedAgain(targets)
	if err == nil && len(again) > 0 {
		targets, err = j.check(slices.Concat(requests, again))
	}
	if err != nil {
		return Outcome{}, err
	}
	if err := firstRefusal(targets); err != nil {
		return Outcome{}, err
	}
	if err := j.checkHoldsAreKnown(); err != nil {
		return Outcome{}, err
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
	// signedState is brought up to date after each commit.
	signedState
	// archived holds the files of the months that are only in the archive.
	archived segment.Files
	// filesRewritten counts those that the job has replaced.
	filesRewritten int
	// damaged holds the positions that could not be searched for copies.
	damaged event.Ranges
	// quoting holds the positions of Cairn's own events that were found to quote a target.
	quoting map[int64]bool
}

func (e Eraser) begin(ctx context.Context) (*job, error) {
	j := &job{Eraser: e, ctx: ctx}
	return j, j.reloadSigned()
}

func (j *job) reloadSigned() (err error) {
	j.signedState, err = readSigned(j.ctx, j.Trail, j.Writer.Key)
	if err == nil {
		j.openArchived()
	}
	return err
}

// addSigned is reloadSigned after a commit that held only the job's own records, from the position
// first on. The writer has seen to it that no other custody event came before them.
func (j *job) addSigned(first int64, records []custody.Redaction) (err error) {
	j.signedState, err = signedWith(j.ctx, j.Trail, j.Writer.Key, j.state.WithRedactions(first, records))
	if err != nil {
		return err
	}
	j.openArchived()
	return j.reloadIfChanged()
}

func (j *job) openArchived() {
	j.archived = nil
	for _, m := range j.state.Removed {
		if m.Absent() && j.Archive != nil {
			j.archived = append(j.archived, j.Archive.Open(m.Files)...)
		}
	}
}

// reloadIfChanged reads the signed state again if a custody event has been recorded since.
func (j *job) reloadIfChanged() error {
	last, err := j.Trail.LastCustodyEvent(j.ctx)
	if err != nil || last == j.state.Last {
		return err
	}
	return j.reloadSigned()
}

// run erases the targets, which are checked and in order of position, and everything that quotes them.
func (j *job) run(targets []*target) (outcome Outcome, err error) {
	if len(targets) == 0 {
		return outcome, nil
	}
	var oldFilesErr error
	err = j.Writer.Store.Scrub(j.ctx, func() (store.Erased, error) {
		var deliveries []int64
		err := j.withArchiveLocked(func() error {
			quoting, err := j.eraseWithQuotes(targets)
			if err != nil {
				return err
			}
			outcome = j.outcome(targets, quoting)
			deliveries = j.deliveriesChanged(targets)
			oldFilesErr = j.removeOldFiles(deliveries)
			return nil
		})
		if err != nil {
			return store.Erased{}, err
		}
		months, err := j.monthsInDatabase(deliveries)
		return store.Erased{Months: months, AnySize: j.AnySize}, err
	})
	return outcome, errors.Join(oldFilesErr, err)
}

// eraseWithQuotes returns how many of Cairn's own events it erased besides the targets.
func (j *job) eraseWithQuotes(targets []*target) (quoting int, err error) {
	if err := j.eachLoadedBatch(targets, j.erase); err != nil {
		return 0, err
	}
	// Damage to a sender's state may have lost fingerprints, so all are stored again.
	if _, err := j.rememberInWriter(j.state.Redactions); err != nil {
		return 0, err
	}
	return newQuotes(j, targets).erase()
}

// erase erases events and their copies. A new copy may arrive while the first search runs, so
// it then searches what has arrived since. No copy is stored after the first commit, because
// that gives the writer the events' fingerprints.
func (j *job) erase(targets []*target) error {
	if err := firstRefusal(targets); err != nil {
		return err
	}
	from := targets[0].delivery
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
	o := Outcome{Quoting: quoting, FilesRewritten: j.filesRewritten, Damaged: j.damaged}
	for _, t := range targets {
		o.Results = append(o.Results, t.result)
	}
	for _, m := range j.state.Removed {
		if j.outOfReach(m.First) && m.Files != nil && m.First > targets[0].Position {
			o.Unsearched = append(o.Unsearched, m.Month)
		}
	}
	return o
}

// deliveriesChanged returns the deliveries whose old files must go. It works from the signed
// records and not from this job's own changes, so that it covers an earlier run that was stopped.
func (j *job) deliveriesChanged(targets []*target) (deliveries []int64) {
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
	for _, r := range records {
		for _, d := range r.Deliveries {
			deliveries = append(deliveries, d.Position)
		}
	}
	return deliveries
}

// monthsInDatabase returns the months of those of the positions that are in the database.
func (j *job) monthsInDatabase(positions []int64) ([]event.Month, error) {
	slices.Sort(positions)
	months := map[event.Month]bool{}
	for some := range slices.Chunk(slices.Compact(positions), targetsPerCommit) {
		events, err := j.Trail.EventsAt(j.ctx, some)
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			months[e.Month] = true
		}
	}
	return slices.Sorted(maps.Keys(months)), nil
}
