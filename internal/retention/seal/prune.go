package seal

import (
	"context"
	"errors"
	"math"
	"time"

	"cairn/internal/ledger"
	"cairn/internal/segment"
	"cairn/internal/store"
)

// A jsonbAnswer remembers whether any row has jsonb, since finding that none has reads them all.
type jsonbAnswer struct {
	filled bool
	at     time.Time
}

const askForJSONBEvery = 10 * time.Minute

// KeepsRows reports whether the trail is served with --jsonb, and so is never pruned. A command
// may lack that flag, so the rows themselves are asked too.
func (s *Sealer) KeepsRows(ctx context.Context) (bool, error) {
	if s.Location.JSONB {
		return true, nil
	}
	if time.Since(s.jsonb.at) >= askForJSONBEvery {
		filled, err := s.Trail.HasJSONB(ctx, 0, ledger.MaxPosition)
		if err != nil {
			return false, err
		}
		s.jsonb = jsonbAnswer{filled: filled, at: time.Now()}
	}
	return s.jsonb.filled, nil
}

// Prune deletes the rows of every segment that still has them, and returns how many segments
// those were. It fails with store.ErrNotOwner if there are any, and no role that may.
func (s *Sealer) Prune(ctx context.Context) (pruned int, err error) {
	segments, err := s.unpruned(ctx)
	if err != nil || len(segments) == 0 {
		return 0, err
	}
	err = s.Location.WithOwnerStore(ctx, s.Writer.Store, func(owner *store.Appender) error {
		for _, each := range segments {
			may, err := s.mayPrune(ctx, each)
			if err != nil {
				return err
			}
			if !may {
				continue
			}
			if err := owner.Prune(ctx, each); err != nil {
				return err
			}
			pruned++
		}
		return nil
	})
	return pruned, err
}

// unpruned returns the segments that have rows to lose.
func (s *Sealer) unpruned(ctx context.Context) (segments []*store.Segment, err error) {
	catalogue, err := s.Trail.Catalogue(ctx)
	if err != nil || !catalogue.Vouched || len(catalogue.Segments) == 0 {
		return nil, err
	}
	if keeps, err := s.KeepsRows(ctx); keeps || err != nil {
		return nil, err
	}
	for ahead := catalogue.Segments; len(ahead) > 0; {
		position, err := s.Trail.NextPrunable(ctx, ahead[0].First)
		if errors.Is(err, store.ErrNotFound) {
			break
		}
		if err != nil {
			return nil, err
		}
		ahead = catalogue.Overlapping(position, math.MaxInt64)
		if len(ahead) > 0 && ahead[0].First <= position {
			segments = append(segments, &ahead[0])
			ahead = ahead[1:]
		}
	}
	return segments, nil
}

// mayPrune reads a segment back from the database, because its rows are the only other copy.
func (s *Sealer) mayPrune(ctx context.Context, each *store.Segment) (bool, error) {
	if filled, err := s.Trail.HasJSONB(ctx, each.First, each.Last+1); filled || err != nil {
		return false, err
	}
	err := s.Trail.File(each).Check(ctx)
	if errors.Is(err, segment.ErrDamaged) {
		s.Trail.NoteDamage(each.First)
		return false, nil
	}
	return err == nil, err
}

// Reclaim deals with the room that the pruned rows took.
func (s *Sealer) Reclaim(ctx context.Context, how store.Reclaiming) error {
	return s.Location.WithOwnerStore(ctx, s.Writer.Store, func(owner *store.Appender) error { return owner.Reclaim(ctx, how) })
}
