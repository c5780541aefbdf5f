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
	"cairn/internal/words"
	"cairn/internal/writer"
)

// An attempt is how the last round went for the newest epoch.
type attempt struct {
	at     event.Time
	status string
	why    string
}

// round sends the witness what it lacks, and records how that went. It reports whether
// the witness is up to date.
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
	if refused, ok := errors.AsType[refusal](err); ok {
		now.status = refused.status()
		now.why = words.WitnessRefusal(p.Name, s.Key.String(), head.Origin, event.WitnessRefusal(refused))
	} else if err != nil {
		now.status, now.why = failing, err.Error()
	}

	before := p.status.Swap(now)
	switch {
	case err != nil && (before == nil || before.status != now.status):
		slog.Warn("a witness did not cosign", "witness", p.Name, "why", now.why)
	case err == nil && before != nil && before.status != healthy:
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
		return head, databaseError(err)
	} else if len(checkpoints) == 0 {
		return head, errors.New("the database holds no checkpoint; run `cairn verify`")
	}
	head = checkpoints[0]
	err = s.offer(ctx, p, head, true)
	if err != nil && !isRefusal(err) {
		return head, err
	}
	for _, c := range checkpoints[1:] {
		// An ended epoch does not change, so a refusal is final. Other errors wait for the next round.
		answer := s.offer(ctx, p, c, false)
		if isRefusal(answer) {
			p.settled[c.Origin] = c.Note
		}
	}
	return head, err
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}

// offer submits one checkpoint, stores the cosignature if it gets one, and updates the finding.
func (s *Set) offer(ctx context.Context, p *party, c ledger.Checkpoint, newest bool) error {
	if p.settled[c.Origin] == c.Note {
		return nil
	}
	read := s.Trail.Tiles(ctx, c.Start)
	cosigned, answer := p.submit(ctx, c, func(id ledger.TileID) ([]byte, error) {
		hashes, err := read(id)
		return hashes, databaseError(err)
	})
	objection, refused := errors.AsType[refusal](answer)
	switch {
	case answer == nil:
		err := s.Writer.Amend(ctx, func(ctx context.Context, tx *store.Tx, _ writer.Moment) error {
			return tx.PutCosignature(ctx, p.Key, cosigned)
		})
		if err != nil {
			return databaseError(err)
		}
	case !refused:
		return answer
	case objection.Kind == event.WitnessUnregistered && !newest:
		objection = refusal{} // Nobody needs to register an epoch that has ended.
	case objection.Kind == event.WitnessSawMore && newest:
		if overtaken, err := s.overtaken(ctx, c, objection.Size); overtaken || err != nil {
			return databaseError(err)
		}
	}
	if err := s.report(ctx, p, c.Origin, objection); err != nil {
		return databaseError(err)
	}
	if answer == nil {
		p.settled[c.Origin] = c.Note
	}
	return answer
}

// overtaken reports whether the trail has moved on from c, so that another instance may have
// shown the witness a tree of that size. An instance commits a tree before it shows it, so the
// head must by now be at least as large.
func (s *Set) overtaken(ctx context.Context, c ledger.Checkpoint, size int64) (bool, error) {
	stored, err := s.Head(ctx)
	if err != nil {
		return false, err
	}
	head, _ := ledger.ParseCheckpoint(stored.Note)
	return head.Start > c.Start || head.Origin == c.Origin && head.Size >= size, nil
}

// databaseError logs err and returns a general one. Any reader may see a witness's status, so it
// must not repeat the database's own message.
func databaseError(err error) error {
	if err == nil {
		return nil
	}
	if !errors.Is(err, context.Canceled) {
		slog.Warn("witnessing waits for the database", "error", err)
	}
	return errors.New("the database did not answer; see the server's log")
}
