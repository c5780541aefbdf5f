// Package seal moves events from rows into segments, and then prunes the rows. It is safe to
// stop at any point: a segment and its signed record are one commit, and a row goes only once its
// segment has been read back from the database.
package seal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"cairn/internal/event"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/trail"
	"cairn/internal/verify"
	"cairn/internal/writer"
)

// A Trail is what a Sealer reads. A segment.Reader is one.
type Trail interface {
	verify.Trail
	Signed(ctx context.Context) (event.Ranges, error)
	Custody(ctx context.Context) (*custody.State, error)
	Unexpired(ctx context.Context, state *custody.State, positions event.Ranges) (event.Ranges, error)
	DeliverySizes(ctx context.Context, first, last int64) ([]store.DeliverySize, error)
	NextPrunable(ctx context.Context, from int64) (int64, error)
	NoteDamage(first int64)
}

// A Sealer seals one trail. It is not for concurrent use, but any number of processes may each have one.
type Sealer struct {
	Writer *trail.Writer
	Trail  Trail
	// Location gives the role that may prune, and says whether the rows are kept for psql.
	Location trail.Location
	// MostEvents is about how many events go into one segment. Zero is segment.MostEvents.
	MostEvents int64
	// Verified, if set, is told of the positions of each new segment. They have just been checked
	// against the ledger.
	Verified func(first, last int64)

	// Damaged holds the positions that stay unsealed, because they or their delivery fail their check.
	Damaged event.Ranges
	// sealed holds what this Sealer has sealed, which a replica may not show yet.
	sealed event.Ranges
	// lastCustody is the newest custody event when those two were begun. Another may have brought
	// rows back.
	lastCustody int64
	// weighedAt is when the size of the waiting deliveries was last looked at.
	weighedAt time.Time
	jsonb     jsonbAnswer
}

func (s *Sealer) mostEvents() int64 { return cmp.Or(s.MostEvents, segment.MostEvents) }

// Waiting returns the positions that are yet to be sealed.
func (s *Sealer) Waiting(ctx context.Context) (waiting event.Ranges, err error) {
	state, err := s.Trail.Custody(ctx)
	if err != nil {
		return nil, err
	}
	if state.Last != s.lastCustody {
		s.Damaged, s.sealed, s.lastCustody = nil, nil, state.Last
	}
	signed, err := s.Trail.Signed(ctx)
	if err != nil {
		return nil, err
	}
	catalogue, err := s.Trail.Catalogue(ctx)
	if err != nil {
		return nil, err
	}
	if !catalogue.Vouched {
		return nil, writer.ErrUnvouched
	}
	for _, run := range signed.Minus(state.Absent()) {
		waiting = append(waiting, catalogue.Unsealed(run[0], run[1])...)
	}
	return s.trimExpired(ctx, waiting.Minus(s.Damaged).Minus(s.sealed))
}

// trimExpired takes off both ends of each run the positions that a source has left. Those inside
// it stay, so that the events around them go into one segment.
func (s *Sealer) trimExpired(ctx context.Context, runs event.Ranges) (trimmed event.Ranges, err error) {
	state, err := s.Trail.Custody(ctx)
	if err != nil || len(state.Expiries) == 0 {
		return runs, err
	}
	for _, run := range runs {
		kept, err := s.Trail.Unexpired(ctx, state, event.Ranges{run})
		if err != nil {
			return nil, err
		}
		if len(kept) > 0 {
			trimmed.Add(kept.Bounds())
		}
	}
	return trimmed, nil
}

const (
	// longestWait is how long an event stays unsealed in a quiet trail.
	longestWait = 24 * time.Hour
	weighEvery  = 30 * time.Second
)

// Due reports whether the first run of waiting positions should be sealed now.
func (s *Sealer) Due(ctx context.Context, waiting event.Ranges, now event.Time) (bool, error) {
	if len(waiting) == 0 {
		return false, nil
	}
	if waiting.Count() >= s.mostEvents() {
		return true, nil
	}
	first, last := waiting.Bounds()
	oldest, err := s.Trail.Row(ctx, first)
	if errors.Is(err, store.ErrNotFound) {
		return true, nil // Sealing finds out how much is missing, and goes on after it.
	}
	if err != nil {
		return false, err
	}
	// The record of the last segment alone would make a new one every day, for ever.
	onlyTheRecord := first == last && oldest.Type == store.SealedType
	if now.Sub(oldest.ReceivedAt) >= longestWait && !onlyTheRecord {
		return true, nil
	}
	return s.fillsASegment(ctx, first, last)
}

// fillsASegment reports whether some deliveries are large enough for a segment. It reads all their
// sizes, so after a no it does not look again for a while.
func (s *Sealer) fillsASegment(ctx context.Context, first, last int64) (bool, error) {
	if time.Since(s.weighedAt) < weighEvery {
		return false, nil
	}
	sizes, err := s.Trail.DeliverySizes(ctx, first, last)
	weight, _ := weighFirst(sizes)
	if !weight.full() {
		s.weighedAt = time.Now()
	}
	return weight.full(), err
}

// SealNext makes one segment of the first waiting events, of those before the position end. It
// returns how many it sealed, which is none if it has found damage or has been overtaken. It fails
// with store.ErrBusy if another process is sealing.
func (s *Sealer) SealNext(ctx context.Context, end int64) (events int64, err error) {
	err = s.Writer.Store.WithSealingLock(ctx, func() error {
		waiting, err := s.Waiting(ctx)
		waiting = waiting.Within(0, end-1)
		if err != nil || len(waiting) == 0 {
			return err
		}
		events, err = s.sealStartOf(ctx, waiting[0])
		return err
	})
	if errors.Is(err, writer.ErrOvertaken) || errors.Is(err, writer.ErrResealed) {
		return 0, nil
	}
	return events, err
}

// sealStartOf checks the segment that it has written, and not the rows. That covers both, and
// leaves no moment between them in which a row could be changed.
func (s *Sealer) sealStartOf(ctx context.Context, run event.Range) (int64, error) {
	rows, err := s.load(ctx, run[0], run[1])
	if err != nil {
		return 0, err
	}
	basis := writer.Basis{LastCustody: s.lastCustody}
	draft, err := segment.NewDraft(ctx, rows, rows.month, rows.first, rows.last)
	if err == nil {
		rows.events = nil // This frees their memory for the check.
		basis.Head, err = verify.Draft(ctx, s.verifyOptions(), draft)
	}
	if errors.Is(err, segment.ErrDamaged) || errors.Is(err, segment.ErrNoEvents) {
		return 0, s.setDamageAside(ctx, rows)
	}
	if err != nil {
		return 0, err
	}
	if err := s.Writer.Seal(ctx, basis, draft); err != nil {
		return 0, err
	}
	s.sealed.Add(rows.first, rows.last)
	if s.Verified != nil {
		s.Verified(rows.first, rows.last)
	}
	return rows.last - rows.first + 1, nil
}

func (s *Sealer) verifyOptions() verify.Options {
	return verify.Options{Trail: s.Trail, Key: s.Writer.Key, CachedCustody: s.Trail.Custody}
}

// setDamageAside finds out why some rows could not be sealed. A delivery is sealed whole or not at
// all, so it sets aside every position between the sound starts of deliveries around the damage.
func (s *Sealer) setDamageAside(ctx context.Context, rows *loadedRows) error {
	report, err := verify.Range(ctx, s.verifyOptions(), rows.Rows, rows.first, rows.last+1)
	if err != nil {
		return err
	}
	if report.Custody.Last != s.lastCustody {
		return writer.ErrOvertaken
	}
	var damaged event.Ranges
	for _, d := range report.Damage {
		damaged.Add(d.First, d.Last)
	}
	if report.AccountsFor(rows.first, rows.last) {
		return fmt.Errorf("the segment of positions %d to %d did not read back as it was written; its rows stay as they are", rows.first, rows.last)
	}
	if len(damaged) == 0 {
		damaged.Add(rows.first, rows.last) // Some of them lie under a checkpoint that is not validly signed.
	}
	starts := slices.Concat([]int64{rows.first}, slices.DeleteFunc(rows.starts, damaged.Has), []int64{rows.last + 1})
	for _, run := range damaged {
		after := sort.Search(len(starts), func(i int) bool { return starts[i] > run[0] })
		end := sort.Search(len(starts), func(i int) bool { return starts[i] > run[1] })
		s.Damaged.Add(starts[after-1], starts[end]-1)
		s.Trail.NoteDamage(run[0])
	}
	return nil
}
