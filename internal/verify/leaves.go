package verify

// This file compares a run of stored events with their leaves in the ledger. It uses nothing
// else in the package: all that it finds goes to a leafListener.

import (
	"context"
	"crypto/sha256"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A leafCheck compares the events at the positions from up to, but not including, to with the
// leaves that a checkpoint signed. The checkpoint must cover all of those positions.
type leafCheck struct {
	events     store.EventSource
	from, to   int64
	checkpoint ledger.Checkpoint
	// tiles returns the stored hashes of the checkpoint's epoch.
	tiles func(context.Context) ledger.TileReader
	// redactions and rewrittenDeliveries hold, by position, what the newest redactions signed in
	// place of a leaf or a delivery's hash. The original is no longer accepted, because otherwise
	// a row from before a redaction could be put back.
	redactions          map[int64]*custody.Redaction
	rewrittenDeliveries map[int64]ledger.Hash
	listener            leafListener
}

// A leafListener is told what a leafCheck finds.
type leafListener interface {
	// beginChunk returns the listener for some consecutive rows. Several chunks are hashed at
	// once, so it may be called from several goroutines.
	beginChunk() chunkListener
	// missing is told of signed positions that have no row.
	missing(first, last int64)
}

// A chunkListener is told about the rows of one chunk, each with its index in the chunk.
type chunkListener interface {
	// read is given each row's bytes, before they are known to be sound. They are valid only
	// during the call, which runs beside the work on other chunks.
	read(i int, e *event.Event, bytes []byte)
	// checked is given each row's result. One goroutine makes all the calls of checked, end and
	// missing, in order of position.
	checked(ctx context.Context, i int, e *event.Event, result leafResult)
	// end follows the chunk's last result. next is the first position that is still unchecked.
	end(next int64)
}

// A leafResult is the verdict on one row.
type leafResult struct {
	// faults is empty if the row is sound.
	faults []event.Fault
	// seen holds, for a row with faults, the hashes of what is stored.
	seen []ledger.Hash
	// noBytes means that the row's bytes could not be read.
	noBytes bool
}

const (
	// A chunk ends with the delivery that takes it past chunkEvents rows, so that a large
	// delivery is not fetched and decompressed once for every chunk. It ends in the middle of a
	// delivery if it reaches either of the maximums.
	chunkEvents    = 4096
	maxChunkEvents = 16 * chunkEvents
	maxChunkText   = 8 << 20

	// maxHashers is the most chunks that one check hashes at once.
	maxHashers = 4
)

// A chunk is some consecutive rows on their way through a leafCheck.
type chunk struct {
	events []event.Event
	// bodyBytes is about the size of the largest body that hashing the chunk will unpack.
	bodyBytes int64
	// hashed is closed once leaves and listener are set.
	hashed   chan struct{}
	leaves   []computedLeaf
	listener chunkListener
}

func newChunk(events []event.Event) *chunk {
	largest := 0
	for i := range events {
		largest = max(largest, events[i].Span.End())
	}
	return &chunk{events: events, bodyBytes: int64(min(largest, maxBodyBytes)), hashed: make(chan struct{})}
}

// A computedLeaf is what one row and its delivery hash to now.
type computedLeaf struct {
	hash, deliveryHash ledger.Hash
	// noBytes means that there were no bytes to hash.
	noBytes bool
	// deliveryChanged means that the delivery does not match the hash that it should have.
	deliveryChanged bool
	// arrivalDiffers means that the event and its delivery disagree on when they arrived.
	arrivalDiffers bool
}

// run is a pipeline. One goroutine reads the rows in chunks, several hash the chunks, and one
// compares the hashes with the ledger in order. An error says nothing about the events.
func (c leafCheck) run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	// The comparer holds one chunk itself, so the queue is one shorter than the number of hashers.
	queue := make(chan *chunk, min(runtime.GOMAXPROCS(0), maxHashers)-1)
	heldBodies := semaphore.NewWeighted(maxBodyBytes)

	enqueue := func(ch *chunk) error {
		if err := heldBodies.Acquire(ctx, ch.bodyBytes); err != nil {
			return err
		}
		select {
		case queue <- ch:
		case <-ctx.Done():
			return ctx.Err()
		}
		group.Go(func() error {
			return WithRoomForBody(ctx, ch.bodyBytes, func() error { return c.hashChunk(ctx, ch) })
		})
		// The next chunk is likely to be as large, so its rows are not read until there is room for it.
		if err := heldBodies.Acquire(ctx, ch.bodyBytes); err != nil {
			return err
		}
		heldBodies.Release(ch.bodyBytes)
		return nil
	}
	group.Go(func() error {
		defer close(queue)
		return c.readChunks(ctx, enqueue)
	})
	group.Go(func() error { return c.compareChunks(ctx, queue, heldBodies) })
	return group.Wait()
}

func (c leafCheck) readChunks(ctx context.Context, enqueue func(*chunk) error) error {
	var events []event.Event
	textBytes := 0
	err := c.events.Walk(ctx, c.from, c.to, func(e *event.Event) error {
		count := len(events)
		full := count >= maxChunkEvents || textBytes > maxChunkText
		endsWithDelivery := count >= chunkEvents && events[count-1].Delivery != e.Delivery
		if full || endsWithDelivery {
			ended := newChunk(events)
			events = nil // The chunk alone holds the rows, so that it can free them.
			if err := enqueue(ended); err != nil {
				return err
			}
			events = make([]event.Event, 0, 2*chunkEvents)
			textBytes = 0
		}
		events = append(events, *e)
		textBytes += len(e.Text)
		return nil
	})
	if err != nil {
		return err
	}
	return enqueue(newChunk(events))
}

// hashChunk computes leaves from the stored columns and bytes. It never parses a sender's event
// again, so a later Cairn that would read other columns from it still agrees.
func (c leafCheck) hashChunk(ctx context.Context, ch *chunk) error {
	listener := c.listener.beginChunk()
	leaves := make([]computedLeaf, len(ch.events))
	var hasher ledger.Hasher
	// Consecutive events share a delivery, which is hashed only once.
	var current *store.Delivery
	var deliveryHash ledger.Hash
	var deliveryChanged bool
	err := c.events.EachBytes(ctx, ch.events, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		if d != current {
			current = d
			deliveryHash = ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, d.Body).Hash
			deliveryChanged = deliveryHash != c.wantedDeliveryHash(d)
		}
		e := &ch.events[i]
		leaves[i] = computedLeaf{
			hash:            hasher.Leaf(e, sha256.Sum256(bytes), d.Seal),
			deliveryHash:    deliveryHash,
			noBytes:         damage != nil,
			deliveryChanged: deliveryChanged,
			arrivalDiffers:  d.ReceivedAt != e.ReceivedAt || d.Month != e.Month,
		}
		listener.read(i, e, bytes)
		return nil
	})
	if err != nil {
		return err
	}
	ch.leaves = leaves
	ch.listener = listener
	close(ch.hashed)
	return nil
}

func (c leafCheck) wantedDeliveryHash(d *store.Delivery) ledger.Hash {
	if hash, rewritten := c.rewrittenDeliveries[d.Position]; rewritten {
		return hash
	}
	return d.Seal.Hash
}

func (c leafCheck) compareChunks(ctx context.Context, queue <-chan *chunk, heldBodies *semaphore.Weighted) error {
	stored, err := ledger.OpenLeaves(c.checkpoint, c.tiles(ctx))
	if err != nil {
		return err
	}
	next := c.from
	for ch := range queue {
		select {
		case <-ch.hashed:
		case <-ctx.Done():
			return ctx.Err()
		}
		next, err = c.compareChunk(ctx, ch, stored, next)
		if err != nil {
			return err
		}
		// The server's own check rests in end, and should hold no rows while it does.
		ch.events, ch.leaves = nil, nil
		ch.listener.end(next)
		heldBodies.Release(ch.bodyBytes)
	}
	// If reading failed, the rest of the positions are unknown, not missing.
	if next < c.to && ctx.Err() == nil {
		c.listener.missing(next, c.to-1)
	}
	return nil
}

// compareChunk expects the chunk to start at next, and returns where the one after should start.
func (c leafCheck) compareChunk(ctx context.Context, ch *chunk, stored *ledger.Leaves, next int64) (int64, error) {
	for i := range ch.events {
		e, leaf := &ch.events[i], ch.leaves[i]
		if e.Position < next {
			// This is a second row at one position.
			duplicate := leafResult{faults: []event.Fault{event.FaultInserted}, seen: []ledger.Hash{leaf.hash}}
			ch.listener.checked(ctx, i, e, duplicate)
			continue
		}
		if e.Position > next {
			c.listener.missing(next, e.Position-1)
		}
		next = e.Position + 1

		want, signed, err := stored.At(e.Position - c.checkpoint.Start)
		if err != nil {
			return next, err
		}
		if redaction := c.redactions[e.Position]; redaction != nil {
			want = redaction.Leaf
		}
		ch.listener.checked(ctx, i, e, leaf.compare(want, signed))
	}
	return next, nil
}

// compare names each fault of one row. want is the ledger's stored leaf, or zero if it has none,
// and signed says whether the checkpoint vouches for that leaf.
//
// When a delivery was edited, all of its events have bad bytes. Those whose own bytes differ are
// changed too.
func (l computedLeaf) compare(want ledger.Hash, signed bool) leafResult {
	result := leafResult{noBytes: l.noBytes}
	if !signed {
		result.faults = append(result.faults, event.FaultBadTiles)
	}
	matches := l.hash == want
	// If the event is as it was signed, then it is the delivery's time of arrival that changed.
	deliveryRedated := l.arrivalDiffers && matches
	if l.noBytes || l.deliveryChanged || deliveryRedated {
		result.faults = append(result.faults, event.FaultBadBytes)
	}
	canCompare := !l.noBytes && want != ledger.Hash{}
	if canCompare && !matches {
		result.faults = append(result.faults, event.FaultChanged)
	}
	if len(result.faults) > 0 {
		result.seen = []ledger.Hash{l.hash, l.deliveryHash}
	}
	return result
}
