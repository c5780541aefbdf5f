package witness

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/writer"
)

// An attempt is how the last round went for the newest epoch.
type attempt struct {
	at     event.Time
	status string
	why    string
}

// round reports whether the witness is up to date.
func (s *Set) round(ctx context.Context, p *party) bool {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return false
	}
	head, err := s.send(ctx, p)
	if ctx.Err() != nil {
		return false
	}
	now := &attempt{at: event.At(time.Now()), status: healthy}
	if t, ok := errors.AsType[trouble](err); ok {
		now.status, now.why = t.status(), s.describe(p, head.Origin, t)
	} else if err != nil {
		now.status, now.why = failing, err.Error()
	}
	if before := p.status.Swap(now); err != nil && (before == nil || before.status != now.status) {
		slog.Warn("a witness did not cosign", "witness", p.Name, "why", now.why)
	} else if err == nil && before != nil && before.status != healthy {
		slog.Info("a witness cosigns again", "witness", p.Name)
	}
	s.metrics.observe(p.Name, err == nil)
	return err == nil
}

// send offers each epoch's last checkpoint, the newest first, and returns that one. An epoch
// that has ended may have a tail that the witness has not seen, or have lost one that it has.
func (s *Set) send(ctx context.Context, p *party) (head ledger.Checkpoint, err error) {
	checkpoints, err := search.Checkpoints(ctx, s.Trail)
	if err != nil {
		return head, ours(err)
	} else if len(checkpoints) == 0 {
		return head, errors.New("the database holds no checkpoint; run `cairn verify`")
	}
	head = checkpoints[0]
	err = s.offer(ctx, p, head, true)
	if _, answered := errors.AsType[trouble](err); err != nil && !answered {
		return head, err
	}
	for _, c := range checkpoints[1:] {
		if _, answered := errors.AsType[trouble](s.offer(ctx, p, c, false)); answered {
			p.settled[c.Origin] = c.Note
		}
	}
	return head, err
}

func (s *Set) offer(ctx context.Context, p *party, c ledger.Checkpoint, newest bool) error {
	if p.settled[c.Origin] == c.Note {
		return nil
	}
	read := s.Trail.Tiles(ctx, c.Start)
	cosigned, answer := p.submit(ctx, c, func(id ledger.TileID) ([]byte, error) {
		hashes, err := read(id)
		return hashes, ours(err)
	})
	t, troubled := errors.AsType[trouble](answer)
	switch {
	case answer == nil:
		err := s.Writer.Amend(ctx, func(ctx context.Context, tx *store.Tx, _ writer.Moment) error {
			return tx.PutCosignature(ctx, p.Key, cosigned)
		})
		if err != nil {
			return ours(err)
		}
	case !troubled:
		return answer
	case t.Kind == unknown && !newest:
		t = trouble{} // nobody need register an epoch that has ended
	case t.Kind == larger && newest:
		if overtaken, err := s.overtaken(ctx, c, t.Size); overtaken || err != nil {
			return ours(err)
		}
	}
	if err := s.report(ctx, p, c.Origin, t); err != nil {
		return ours(err)
	}
	if answer == nil {
		p.settled[c.Origin] = c.Note
	}
	return answer
}

// overtaken reports whether the trail has moved on from c, so that another instance may have
// shown the witness a tree of that size. It committed that first, so the head has it by now.
func (s *Set) overtaken(ctx context.Context, c ledger.Checkpoint, size int64) (bool, error) {
	stored, err := s.Head(ctx)
	if err != nil {
		return false, err
	}
	head, _ := ledger.ParseCheckpoint(stored.Note)
	return head.Start > c.Start || head.Origin == c.Origin && head.Size >= size, nil
}

// ours keeps the database's words out of a status, which any reader may see.
func ours(err error) error {
	if err == nil {
		return nil
	}
	if !errors.Is(err, context.Canceled) {
		slog.Warn("witnessing waits for the database", "error", err)
	}
	return errors.New("the database did not answer; see the server's log")
}
