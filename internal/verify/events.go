package verify

import (
	"context"
	"errors"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/query/sieve"
	"cairn/internal/store"
)

// An eventRange is the positions from up to, but not including, to, and where their events are.
type eventRange struct {
	events   store.EventSource
	from, to int64
	// fullPass marks a part of the pass over the whole database. Only that pass feeds the checks
	// of findings and rollups, and only it excuses the months that retention has removed.
	fullPass bool
}

// checkRange checks the signed events of a range, which may span several epochs.
func (v *verifier) checkRange(r eventRange) error {
	for _, e := range v.epochs {
		part := r
		part.from = max(r.from, e.Start)
		part.to = min(r.to, e.End())
		if part.from >= part.to {
			continue
		}
		if err := v.checkEvents(e, part); err != nil {
			return err
		}
	}
	return nil
}

// checkEvents compares a range inside one epoch with its leaves, and records the results.
func (v *verifier) checkEvents(e epoch, r eventRange) error {
	defer v.Siever.flush(v.ctx)
	check := leafCheck{
		events:              r.events,
		from:                r.from,
		to:                  r.to,
		checkpoint:          e.Checkpoint,
		tiles:               func(ctx context.Context) ledger.TileReader { return v.Trail.Tiles(ctx, e.Start) },
		redactions:          v.redactions,
		rewrittenDeliveries: v.rewrittenDeliveries,
		listener:            rangeRecorder{v, r},
	}
	return check.run(v.ctx)
}

// A rangeRecorder is the leafListener that puts the results of a range into the report.
type rangeRecorder struct {
	*verifier
	eventRange
}

func (r rangeRecorder) beginChunk(ctx context.Context, events []event.Event) (chunkListener, error) {
	sieves, err := r.beginSieving(ctx, r.eventRange, events)
	if err != nil {
		return nil, err
	}
	return &chunkRecorder{rangeRecorder: r, sieves: sieves, findingBytes: map[int][]byte{}, unsoundBlocks: map[int64]bool{}}, nil
}

// missing reports those of the positions whose absence retention does not explain.
func (r rangeRecorder) missing(first, last int64) {
	if !r.fullPass {
		r.report.addDamage(event.FaultMissing, first, last)
		return
	}
	for _, part := range r.withoutAbsentMonths(first, last+1) {
		if part.from < part.to {
			r.report.addDamage(event.FaultMissing, part.from, part.to-1)
		}
	}
}

// A chunkRecorder is the chunkListener of a rangeRecorder.
type chunkRecorder struct {
	rangeRecorder
	sieves *sieving
	// findingBytes keeps the bytes of the events that change a finding, by index, until those
	// events are known to be sound.
	findingBytes map[int][]byte
	// unsoundBlocks are the blocks of sieves in which some row has a fault.
	unsoundBlocks map[int64]bool
}

func (c *chunkRecorder) read(i int, e *event.Event, bytes []byte) {
	if e.Source == event.Own && strings.HasPrefix(e.Type, event.FindingType) {
		c.findingBytes[i] = slices.Clone(bytes)
	}
	c.sieves.add(e, bytes)
}

func (c *chunkRecorder) checked(ctx context.Context, i int, e *event.Event, result leafResult) {
	if result.noBytes && c.removedSinceRead(ctx, e.Position) {
		return
	}
	if len(result.faults) == 0 {
		c.recordSound(e, c.findingBytes[i])
		return
	}
	for _, fault := range result.faults {
		c.report.addDamageAt(fault, e.Position, result.seen...)
	}
	c.unsoundBlocks[e.Position/sieve.Block] = true
}

func (c *chunkRecorder) end(ctx context.Context, next int64) {
	c.endSieving(ctx, c.sieves, c.unsoundBlocks)
	if c.Progress != nil {
		c.Progress(next, c.report.Head.End())
	}
}

// removedSinceRead reports whether a row lacks its bytes only because retention removed both
// after the row was read.
func (r rangeRecorder) removedSinceRead(ctx context.Context, position int64) bool {
	if !r.fullPass || !r.inAbsentMonth(position) {
		return false
	}
	_, err := r.Trail.Event(ctx, position)
	return errors.Is(err, store.ErrNotFound)
}

// recordSound counts a sound event, and passes it to the checks that are built on the events.
func (r rangeRecorder) recordSound(e *event.Event, findingBytes []byte) {
	if r.fullPass && r.inAbsentMonth(e.Position) {
		return // Its month is in the middle of being removed or restored.
	}
	r.report.Sound++
	if r.fullPass {
		r.rollups.subtract(e)
		r.replayFindingChange(e, findingBytes)
		r.addToMonth(e)
	}
}
