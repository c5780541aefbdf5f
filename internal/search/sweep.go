package search

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"cairn/internal/segment"
	"cairn/internal/store/custody"
)

// A Sweep selects events for a caller who has much work to do on each, such as matching many rules.
type Sweep struct {
	Request
	// First and End bound the positions. End is exclusive.
	First, End int64
	WithBytes  bool
}

// A Share is a few megabytes of a Sweep's events, in order of position, for one core to work on.
type Share struct {
	Events []Loaded
	turn   *turn
}

// OutOfTurn runs work, which may search the trail or wait for another core that does. Without it,
// that search could wait for the very turn that this Share holds.
func (s Share) OutOfTurn(ctx context.Context, work func() error) error {
	s.turn.end()
	if err := work(); err != nil {
		return err
	}
	return s.turn.await(ctx)
}

// shareEvents is few enough that events of a usual size fit in one run.
const shareEvents = 2048

// EachShare hands the events of a Sweep to work, on as many cores as are spare. It then visits
// the results one at a time, in order of position, with no query open. It passes over damage as
// NextRun does.
func EachShare[R any](ctx context.Context, v *View, s Sweep, work func(Share) (R, error), visit func(R) error) error {
	// An Engine remembers one request, and work may make others.
	s.withoutEngine = true
	parts, err := v.parts(ctx, s.Request, s.First, s.End)
	if err != nil {
		return err
	}
	sweeper := sweeper[R]{view: v, withBytes: s.WithBytes, work: work, visit: visit}
	for some := range slices.Chunk(parts, runtime.GOMAXPROCS(0)) {
		err = sweeper.sweepParts(ctx, s.Request, some)
		if err != nil {
			break
		}
	}
	return v.failIfMoved(ctx, err, func(m custody.Month) bool {
		return m.First < s.End && m.Last >= s.First && s.overlaps(m.Times())
	})
}

// A sweeper is one call of EachShare.
type sweeper[R any] struct {
	view      *View
	withBytes bool
	work      func(Share) (R, error)
	visit     func(R) error
}

// A worked is the result for the first of some hits, and the hits that did not fit in memory with them.
type worked[R any] struct {
	result R
	rest   []hit
}

func (s sweeper[R]) sweepParts(ctx context.Context, r Request, parts []segment.Part) error {
	hits, err := s.view.hitsIn(ctx, r, parts, true)
	if err != nil {
		return err
	}
	shares := slices.Collect(slices.Chunk(hits, shareEvents))
	for len(shares) > 0 {
		done, err := s.workOnFirst(ctx, shares)
		if err != nil {
			return err
		}
		shares = shares[len(done):]
		for _, w := range done {
			if err := s.finish(ctx, w); err != nil {
				return err
			}
		}
	}
	return nil
}

// workOnFirst works on the first share, and on one more for each core that is spare.
func (s sweeper[R]) workOnFirst(ctx context.Context, shares [][]hit) ([]worked[R], error) {
	cores := 1
	for cores < len(shares) && spareCores.TryAcquire(1) {
		cores++
	}
	defer spareCores.Release(int64(cores - 1))
	done := make([]worked[R], cores)
	var workers errgroup.Group
	for i := range done {
		workers.Go(func() (err error) {
			done[i], err = s.workOn(ctx, shares[i])
			return err
		})
	}
	return done, workers.Wait()
}

// finish visits a result, and then those of the hits that were left over from it.
func (s sweeper[R]) finish(ctx context.Context, w worked[R]) error {
	for {
		err := s.visit(w.result)
		if err != nil || len(w.rest) == 0 {
			return err
		}
		w, err = s.workOn(ctx, w.rest)
		if err != nil {
			return err
		}
	}
}

func (s sweeper[R]) workOn(ctx context.Context, hits []hit) (w worked[R], err error) {
	share := Share{turn: &turn{pressed: s.view.ingestPressed}}
	defer share.turn.end()
	if err := share.turn.await(ctx); err != nil {
		return w, err
	}
	share.Events, w.rest, err = s.view.load(ctx, hits, s.withBytes)
	if err != nil {
		return w, err
	}
	w.result, err = s.work(share)
	return w, err
}

// load fetches as many of the hits as fit in a run, and returns the rest.
func (v *View) load(ctx context.Context, hits []hit, withBytes bool) (loaded []Loaded, rest []hit, err error) {
	run, rest, err := v.takeSoundRun(ctx, hits)
	if err != nil {
		return nil, nil, err
	}
	if !withBytes {
		return withoutContent(run.Events), rest, nil
	}
	loaded, err = Load(ctx, v, run.Events)
	return loaded, rest, err
}

// LoadSome returns the events at the first of the positions, which must be sorted, with their
// bytes. It takes a few megabytes, and so may stop early. It leaves out what is missing or damaged.
func (v *View) LoadSome(ctx context.Context, positions []int64) ([]Loaded, error) {
	hits := make([]hit, len(positions))
	for i, position := range positions {
		hits[i] = hit{Cursor: Cursor{Position: position}, batch: position}
	}
	loaded, _, err := v.load(ctx, hits, true)
	return loaded, err
}

// An Edition is equal for two Views that have the same event at each position that both hold.
// Whoever keeps what they have read must forget it when the Edition changes, as it does with a redaction.
type Edition struct {
	trail          Trail
	lastCustody    int64
	archivedMonths int
	sources        string
}

// Edition returns the View's.
func (v *View) Edition() Edition {
	return Edition{trail: v.trail, lastCustody: v.state.Last, archivedMonths: len(v.archived), sources: fmt.Sprintf("%#v", v.scope.Sources)}
}
