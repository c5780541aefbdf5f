package seal

import (
	"context"
	"errors"
	"time"

	"cairn/internal/store"
	"cairn/internal/sys/retry"
)

// An Outcome says what All did.
type Outcome struct {
	Events, Segments int64
	// KeptForPsql says that no row was pruned, because the trail is served with --jsonb.
	KeptForPsql bool
}

// turnPause is the wait while another process is sealing.
const turnPause = 100 * time.Millisecond

// All seals every event that is stored now, prunes the rows, and reclaims their room. progress is
// told how many events are sealed, of how many. If only the role to prune is lacking, the events
// are sealed all the same, and the error is store.ErrNotOwner.
func (s *Sealer) All(ctx context.Context, how store.Reclaiming, progress func(done, total int64)) (o Outcome, err error) {
	end, err := s.Trail.End(ctx)
	if err != nil {
		return o, err
	}
	total := int64(0)
	for {
		waiting, err := s.Waiting(ctx)
		if err != nil {
			return o, err
		}
		left := waiting.Within(0, end-1).Count()
		total = max(total, left)
		progress(total-left, total)
		if left == 0 {
			break
		}
		if err := s.sealAndPrune(ctx, end, &o); err != nil {
			return o, err
		}
	}
	o.KeptForPsql, err = s.KeepsRows(ctx)
	if err != nil || o.KeptForPsql {
		return o, err
	}
	if _, err := s.Prune(ctx); err != nil {
		return o, err
	}
	return o, s.Reclaim(ctx, how)
}

// sealAndPrune prunes as it goes, so that the next segment can take the room of these rows.
func (s *Sealer) sealAndPrune(ctx context.Context, end int64, o *Outcome) error {
	events, err := s.SealNext(ctx, end)
	if errors.Is(err, store.ErrBusy) {
		retry.Sleep(ctx, turnPause)
		return ctx.Err()
	}
	if err != nil || events == 0 {
		return err
	}
	o.Events += events
	o.Segments++
	if _, err := s.Prune(ctx); !errors.Is(err, store.ErrNotOwner) {
		return err
	}
	return nil
}
