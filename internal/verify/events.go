package verify

import (
	"context"
	"crypto/sha256"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/query/sieve"
	"cairn/internal/store"
)

// A stretch is the positions to check, and where their events should be.
type stretch struct {
	events   store.EventSource
	from, to int64
	// whole marks the pass over all the database. Only it feeds the checks of findings and
	// rollups, and only it allows for months that are away.
	whole bool
}

// A chunk is a run of rows, and then what their bytes make of them.
type chunk struct {
	events  []event.Event
	leaves  []leaf
	sieving *sieving
	// hashed is closed once those are ready.
	hashed chan struct{}
	// release gives back the room that it took.
	release func()
}

// weight is about the size of the largest body that hashing the chunk will unpack.
func (ch *chunk) weight() int64 {
	largest := 0
	for i := range ch.events {
		largest = max(largest, ch.events[i].Span.End())
	}
	return int64(min(largest, bodiesAtOnce))
}

type leaf struct {
	hash ledger.Hash
	// unread means that there are no bytes to hash, and badDelivery that the
	// delivery does not match its own hash. misfiled means that the event and its
	// delivery disagree on when they arrived.
	unread, badDelivery, misfiled bool
	// delivery is the hash of the delivery as it is now.
	delivery ledger.Hash
	// finding holds the bytes of an event that changes a finding.
	finding []byte
}

// The bounds of a chunk.
const (
	chunkEvents = 4096
	chunkText   = 8 << 20
)

// bodiesAtOnce bounds the bytes of the bodies whose rows one check holds, and of those that
// all checks have unpacked. A larger one goes alone.
const bodiesAtOnce = 32 << 20

var unpacking = semaphore.NewWeighted(bodiesAtOnce)

// checkEpoch is a pipeline: read rows, hash several chunks at once with their bytes, and
// compare them in order.
func (v *verifier) checkEpoch(c ledger.Checkpoint, s stretch) error {
	group, ctx := errgroup.WithContext(v.ctx)
	queue := make(chan *chunk, min(runtime.GOMAXPROCS(0), 4)-1)
	room := semaphore.NewWeighted(bodiesAtOnce)
	group.Go(func() error {
		defer close(queue)
		return readChunks(ctx, s, func(ch *chunk) error {
			weight := ch.weight()
			if err := room.Acquire(ctx, weight); err != nil {
				return err
			}
			ch.hashed, ch.release = make(chan struct{}), func() { room.Release(weight) }
			select {
			case queue <- ch:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error { return v.hash(ctx, s, ch) })
			return nil
		})
	})
	group.Go(func() error { return v.compare(ctx, c, s, queue) })
	return group.Wait()
}

func readChunks(ctx context.Context, s stretch, each func(*chunk) error) error {
	ch := &chunk{}
	text := 0
	err := s.events.Walk(ctx, s.from, s.to, func(e *event.Event) error {
		// A chunk may run on to the end of its delivery, so that a large one is not
		// fetched and decompressed again for every chunk.
		if n := len(ch.events); text > chunkText || n >= 16*chunkEvents || n >= chunkEvents && ch.events[n-1].Delivery != e.Delivery {
			if err := each(ch); err != nil {
				return err
			}
			ch, text = &chunk{events: make([]event.Event, 0, 2*chunkEvents)}, 0
		}
		ch.events, text = append(ch.events, *e), text+len(e.Text)
		return nil
	})
	if err != nil {
		return err
	}
	return each(ch)
}

// hash recomputes leaves from what is stored. It parses no sender's event again,
// so a later Cairn that would read other columns from it still agrees.
func (v *verifier) hash(ctx context.Context, s stretch, ch *chunk) (err error) {
	if ch.sieving, err = v.beginSieving(ctx, s, ch.events); err != nil {
		return err
	}
	weight := ch.weight()
	if err := unpacking.Acquire(ctx, weight); err != nil {
		return err
	}
	defer unpacking.Release(weight)
	ch.leaves = make([]leaf, len(ch.events))
	var hasher ledger.Hasher
	// last is the delivery that seen and intact speak of.
	var last *store.Delivery
	var seen ledger.Hash
	var intact bool
	err = s.events.EachBytes(ctx, ch.events, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		e, l := &ch.events[i], &ch.leaves[i]
		if d != last {
			last, seen = d, ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, d.Body).Hash
			intact = seen == v.erased.deliveryHash(d)
		}
		l.hash, l.delivery = hasher.Leaf(e, sha256.Sum256(bytes), d.Seal), seen
		l.unread, l.badDelivery, l.misfiled = damage != nil, !intact, d.ReceivedAt != e.ReceivedAt || d.Month != e.Month
		if e.Source == event.Own && strings.HasPrefix(e.Type, event.FindingType) {
			l.finding = append(l.finding, bytes...)
		}
		ch.sieving.add(e, bytes)
		return nil
	})
	if err == nil {
		close(ch.hashed)
	}
	return err
}

func (v *verifier) compare(ctx context.Context, c ledger.Checkpoint, s stretch, in <-chan *chunk) error {
	stored, err := ledger.OpenLeaves(c, v.Trail.Tiles(ctx, c.Start))
	if err != nil {
		return err
	}
	next := s.from
	defer v.Siever.flush(ctx)
	for ch := range in {
		select {
		case <-ch.hashed:
		case <-ctx.Done():
			return ctx.Err()
		}
		unsound := map[int64]bool{}
		for i := range ch.events {
			position := ch.events[i].Position
			if position < next {
				v.report.saw(Inserted, position, ch.leaves[i].hash)
				unsound[position/sieve.Block] = true
				continue
			}
			if position > next {
				v.missing(s, next, position-1)
			}
			next = position + 1
			want, signed, err := stored.At(position - c.Start)
			if err != nil {
				return err
			}
			if ch.leaves[i].unread && v.justPurged(ctx, s, position) {
				continue
			}
			if e := &ch.events[i]; v.judge(e, ch.leaves[i], want, signed) {
				v.pass(s, e, ch.leaves[i].finding)
			} else {
				unsound[position/sieve.Block] = true
			}
		}
		v.endSieving(ctx, ch.sieving, unsound)
		if v.Progress != nil {
			v.Progress(next, v.report.Head.End())
		}
		ch.release()
	}
	if next < s.to && ctx.Err() == nil {
		v.missing(s, next, s.to-1)
	}
	return nil
}

// judge names each fault of one event. When a delivery was edited, all of its
// events are BadBytes, and those whose own bytes differ are Changed too.
func (v *verifier) judge(e *event.Event, l leaf, want ledger.Hash, signed bool) (sound bool) {
	if r := v.erased.events[e.Position]; r != nil {
		want = r.Leaf
	}
	sound = true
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
			v.report.saw(test.fault, e.Position, l.hash, l.delivery)
		}
	}
	return sound
}

// pass takes note of a sound event.
func (v *verifier) pass(s stretch, e *event.Event, finding []byte) {
	if s.whole && v.away(e.Position) {
		return // it is on its way out, or in
	}
	if v.report.Sound++; s.whole {
		v.rollups.subtract(e)
		v.replay(e, finding)
		v.measure(e)
	}
}
