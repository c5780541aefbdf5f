package verify

import (
	"context"
	"crypto/sha256"
	"strings"

	"golang.org/x/sync/errgroup"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
)

// A chunk is a run of rows, and then what their bytes make of them.
type chunk struct {
	events []event.Event
	leaves []leaf
}

type leaf struct {
	hash ledger.Hash
	// unread means that there are no bytes to hash, and badDelivery that the
	// delivery does not match its own hash. misfiled means that the event and its
	// delivery disagree on when they arrived.
	unread, badDelivery, misfiled bool
	// finding holds the bytes of an event that changes a finding.
	finding []byte
}

// The bounds of a chunk.
const (
	chunkEvents = 4096
	chunkText   = 8 << 20
)

// checkEpoch is a pipeline: read rows, hash them with their bytes, compare.
func (v *verifier) checkEpoch(c ledger.Checkpoint, progress func(position int64)) error {
	group, ctx := errgroup.WithContext(v.ctx)
	read, hashed := make(chan chunk, 1), make(chan chunk, 1)
	group.Go(func() error {
		defer close(read)
		return v.readChunks(ctx, c, read)
	})
	group.Go(func() error {
		defer close(hashed)
		h := hashing{trail: v.Trail}
		for ch := range read {
			if err := h.hash(ctx, &ch); err != nil {
				return err
			}
			if err := send(ctx, hashed, ch); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error { return v.compare(ctx, c, hashed, progress) })
	return group.Wait()
}

func send(ctx context.Context, to chan<- chunk, ch chunk) error {
	select {
	case to <- ch:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (v *verifier) readChunks(ctx context.Context, c ledger.Checkpoint, out chan<- chunk) error {
	var ch chunk
	text := 0
	err := v.Trail.Walk(ctx, c.Start, c.End(), func(e *event.Event) error {
		// A chunk may run on to the end of its delivery, so that a large one is not
		// fetched and decompressed again for every chunk.
		if n := len(ch.events); text > chunkText || n >= 16*chunkEvents || n >= chunkEvents && ch.events[n-1].Delivery != e.Delivery {
			if err := send(ctx, out, ch); err != nil {
				return err
			}
			ch, text = chunk{events: make([]event.Event, 0, 2*chunkEvents)}, 0
		}
		ch.events, text = append(ch.events, *e), text+len(e.Text)
		return nil
	})
	if err != nil {
		return err
	}
	return send(ctx, out, ch)
}

type hashing struct {
	trail  *store.Reader
	hasher ledger.Hasher
	// last is the delivery that intact speaks of.
	last   *store.Delivery
	intact bool
}

// hash recomputes leaves from what is stored. It parses no sender's event again,
// so a later Cairn that would read other columns from it still agrees.
func (h *hashing) hash(ctx context.Context, ch *chunk) error {
	ch.leaves = make([]leaf, len(ch.events))
	return h.trail.EachBytes(ctx, ch.events, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		e, l := &ch.events[i], &ch.leaves[i]
		if d != h.last {
			h.last, h.intact = d, ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, d.Body).Hash == d.Seal.Hash
		}
		l.hash = h.hasher.Leaf(e, sha256.Sum256(bytes), d.Seal)
		l.unread, l.badDelivery, l.misfiled = damage != nil, !h.intact, d.ReceivedAt != e.ReceivedAt || d.Month != e.Month
		if e.Source == event.Own && strings.HasPrefix(e.Type, event.FindingType) {
			l.finding = append(l.finding, bytes...)
		}
		return nil
	})
}

func (v *verifier) compare(ctx context.Context, c ledger.Checkpoint, in <-chan chunk, progress func(int64)) error {
	stored, err := ledger.OpenLeaves(c, v.Trail.Tiles(ctx, c.Start))
	if err != nil {
		return err
	}
	next := c.Start
	for ch := range in {
		for i := range ch.events {
			position := ch.events[i].Position
			if position < next {
				v.report.damage(Inserted, position, position)
				continue
			}
			if position > next {
				v.report.damage(Missing, next, position-1)
			}
			next = position + 1
			want, signed, err := stored.At(position - c.Start)
			if err != nil {
				return err
			}
			v.judge(&ch.events[i], ch.leaves[i], want, signed)
		}
		progress(next)
	}
	if next < c.End() {
		v.report.damage(Missing, next, c.End()-1)
	}
	return nil
}

// judge names each fault of one event. When a delivery was edited, all of its
// events are BadBytes, and those whose own bytes differ are Changed too.
func (v *verifier) judge(e *event.Event, l leaf, want ledger.Hash, signed bool) {
	sound := true
	for _, test := range [...]struct {
		fault  Fault
		failed bool
	}{
		{BadTiles, !signed},
		{BadBytes, l.unread || l.badDelivery || l.misfiled && l.hash == want},
		{Changed, l.hash != want && !l.unread && want != ledger.Hash{}},
	} {
		if test.failed {
			sound = false
			v.report.damage(test.fault, e.Position, e.Position)
		}
	}
	if sound {
		v.report.Sound++
		v.rollups.subtract(e)
		v.replay(e, l.finding)
	}
}
