package search

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"cairn/internal/event"
	"cairn/internal/segment"
	"cairn/internal/store/custody"
)

// A scan hands the matches of one request to one kind of answer, a batch at a time. R is what
// that answer takes from a batch.
type scan[R any] struct {
	view    *View
	request Request
	// ofBatch is called for each batch that has a match, from several goroutines at once.
	ofBatch func(matches) (R, error)
	// add is called with each result of ofBatch, by one goroutine at a time.
	add func(R) error
	// skip, if set, reports whether events with those positions and times are of no more use. It
	// is never called during add.
	skip func(first, last int64, times event.Times) bool
	// takesUnreadable says that ofBatch deals with rows whose bytes are damaged. Otherwise such a
	// row fails the scan, because passing over it would look like "no match".
	takesUnreadable bool

	mu sync.Mutex
}

// run works on the parts in their order. It finishes those that come before the archive first if
// there is an Engine, since their matches may make it needless to ask it.
func (s *scan[R]) run(ctx context.Context, parts []segment.Part) error {
	if archive := slices.IndexFunc(parts, isArchived); archive > 0 && s.view.engine != nil {
		if err := s.runOnAllCores(ctx, parts[:archive]); err != nil {
			return err
		}
		parts = parts[archive:]
	}
	return s.runOnAllCores(ctx, parts)
}

// spareCores is shared by all scans. Each scan has one worker of its own, and more only while
// cores are spare, so that several searches at once do not crowd ingest out.
var spareCores = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0) - 1))

func (s *scan[R]) runOnAllCores(ctx context.Context, parts []segment.Part) error {
	workers, working := errgroup.WithContext(ctx)
	var taken atomic.Int64
	work := func() error {
		for i := taken.Add(1) - 1; i < int64(len(parts)) && working.Err() == nil; i = taken.Add(1) - 1 {
			if err := s.scanPart(working, parts[i]); err != nil {
				return err
			}
		}
		return nil
	}
	workers.Go(work)
	for started := 1; started < len(parts) && spareCores.TryAcquire(1); started++ {
		workers.Go(func() error {
			defer spareCores.Release(1)
			return work()
		})
	}
	return cmp.Or(workers.Wait(), ctx.Err())
}

func (s *scan[R]) skips(first, last int64, times event.Times) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.skip != nil && s.skip(first, last, times)
}

// scanPart adds a part's results only once it knows that it has read the part where it is. So a
// part that is sealed or rewritten meanwhile is neither counted twice nor cut short.
func (s *scan[R]) scanPart(ctx context.Context, part segment.Part) error {
	if s.skips(part.First, part.Last, part.Times) {
		return nil
	}
	if possible, err := s.view.engineAllows(ctx, s.request, part); !possible || err != nil {
		return err
	}
	results, faults, err := s.readPart(ctx, part)
	if err != nil {
		return err
	}
	if faults.Any() && !part.Archived {
		moved, err := s.view.trail.Moved(ctx, part)
		if err != nil {
			return err
		}
		if moved {
			return s.scanAgain(ctx, part)
		}
	}
	s.view.noteUnread(faults.Unread)
	s.view.noteUnchecked(faults.Unchecked)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, result := range results {
		if err := s.add(result); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan[R]) scanAgain(ctx context.Context, moved segment.Part) error {
	parts, err := s.view.databaseParts(ctx, s.request, event.Between(moved.First, moved.Last))
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err := s.scanPart(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan[R]) readPart(ctx context.Context, part segment.Part) (results []R, faults segment.Faults, err error) {
	var unread event.Ranges
	turn := turn{pressed: s.view.ingestPressed}
	defer turn.end()
	readBatch := func(batch segment.Batch) error {
		summary := batch.Summary()
		if s.skips(summary.First, summary.Last, summary.Times) || s.view.hasExpired(summary) {
			return nil
		}
		if err := turn.await(ctx); err != nil {
			return err
		}
		result, found, err := s.readBatch(ctx, batch, part)
		if errors.Is(err, segment.ErrDamaged) {
			unread.Add(max(summary.First, part.First), min(summary.Last, part.Last))
			return nil
		}
		if found {
			results = append(results, result)
		}
		return err
	}
	if part.File == nil {
		faults, err = s.view.trail.EachRowBatch(ctx, part, s.view.state.Last, readBatch)
		for _, run := range unread {
			faults.Unread.Add(run[0], run[1])
		}
		return results, faults, err
	}
	err = part.File.EachBatch(ctx, readBatch)
	if errors.Is(err, segment.ErrDamaged) {
		return nil, segment.Faults{Unread: event.Between(part.First, part.Last)}, nil
	}
	return results, segment.Faults{Unread: unread}, err
}

func (s *scan[R]) readBatch(ctx context.Context, batch segment.Batch, part segment.Part) (result R, found bool, err error) {
	m, err := match(ctx, batch, s.view.scope.confine(s.request), s.view.scope, part.First, part.Last)
	if err != nil {
		return result, false, err
	}
	if m.damage != nil && !s.takesUnreadable {
		return result, false, m.damage
	}
	if m.rows.None() && m.damage == nil {
		return result, false, nil
	}
	result, err = s.ofBatch(m)
	return result, err == nil, err
}

// A summing says how an answer sums all the matches up, in no particular order.
type summing[R any] struct {
	ofBatch func(matches) (R, error)
	// ofArchive has the View's Engine do for some files what ofBatch does for a batch. It is nil
	// if no Engine can.
	ofArchive func([]custody.File) (R, error)
	add       func(R) error
}

// sumUp leaves the archive to the Engine, if there is one and it can decide the query.
func sumUp[R any](ctx context.Context, v *View, r Request, how summing[R]) error {
	parts, err := v.parts(ctx, r, 0, math.MaxInt64)
	if err != nil {
		return err
	}
	byEngine := v.engine != nil && how.ofArchive != nil && v.engine.Decides(r.Query) && slices.ContainsFunc(parts, isArchived)
	if byEngine {
		parts = slices.DeleteFunc(parts, isArchived)
	}
	err = (&scan[R]{view: v, request: r, ofBatch: how.ofBatch, add: how.add}).run(ctx, parts)
	if err == nil && byEngine {
		err = sumUpArchive(ctx, v, r, how)
	}
	return v.failIfMoved(ctx, err, overlapping(r))
}

func isArchived(part segment.Part) bool { return part.Archived }

func sumUpArchive[R any](ctx context.Context, v *View, r Request, how summing[R]) error {
	files, err := v.filesForEngine(ctx, r)
	if err != nil {
		return err
	}
	result, err := how.ofArchive(files)
	if err != nil {
		return err
	}
	return how.add(result)
}
