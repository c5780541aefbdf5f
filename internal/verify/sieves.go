package verify

import (
	"context"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query/sieve"
	"cairn/internal/store"
)

// A Siever makes the sieves that a trail lacks, out of the events that verify finds sound.
// It remembers unfinished blocks from one check to the next, and serves one check at a time.
type Siever struct {
	// Save stores sieves, unless the newest custody event is no longer the one at last.
	Save func(ctx context.Context, last int64, sieves []*sieve.Sieve)

	last     int64
	pending  map[int64]*part
	finished []*sieve.Sieve
}

// sievesPerSave is how many finished sieves are stored in one commit.
const sievesPerSave = 64

// A part is a sieve, and which of its block's events it has.
type part struct {
	*sieve.Sieve
	has [sieve.Block / 64]uint64
}

// sieving is what a chunk knows of its blocks.
type sieving struct {
	stored map[int64]sieve.Sieve
	parts  map[int64]*part
	// all asks for the blocks with no stored sieve too.
	all bool
}

func (v *verifier) beginSieving(ctx context.Context, r eventRange, events []event.Event) (*sieving, error) {
	if r.events != store.EventSource(v.Trail) || len(events) == 0 {
		return &sieving{}, nil
	}
	stored, err := v.Trail.Sieves(ctx, events[0].Position/sieve.Block, events[len(events)-1].Position/sieve.Block)
	g := &sieving{stored: map[int64]sieve.Sieve{}, parts: map[int64]*part{}, all: v.Siever != nil}
	for _, each := range stored {
		g.stored[each.Block] = each
	}
	return g, err
}

func (g *sieving) add(e *event.Event, raw []byte) {
	block, i := e.Position/sieve.Block, e.Position%sieve.Block
	if g.parts[block] == nil {
		if _, stored := g.stored[block]; !stored && !g.all {
			return
		}
		g.parts[block] = &part{Sieve: sieve.New(block)}
	}
	g.parts[block].Add(e, raw)
	g.parts[block].has[i/64] |= 1 << (i % 64)
}

// endSieving checks or keeps the parts of the blocks that had no unsound event.
func (v *verifier) endSieving(ctx context.Context, g *sieving, unsound map[int64]bool) {
	for _, block := range slices.Sorted(maps.Keys(g.parts)) {
		stored, known := g.stored[block]
		switch {
		case unsound[block] || v.inAbsentMonth(block*sieve.Block) || v.inAbsentMonth((block+1)*sieve.Block-1):
		case !known:
			v.Siever.merge(ctx, v.custody.Last, g.parts[block])
		case !stored.Covers(g.parts[block].Sieve):
			v.report.addDamage(event.FaultBadSieve, block*sieve.Block, (block+1)*sieve.Block-1)
		}
	}
}

func (s *Siever) merge(ctx context.Context, last int64, p *part) {
	// A redaction may have changed what was sieved so far.
	if s.pending == nil || s.last != last {
		s.last, s.pending, s.finished = last, map[int64]*part{}, nil
	}
	if earlier := s.pending[p.Block]; earlier != nil {
		p.Merge(earlier.Sieve)
		for i := range p.has {
			p.has[i] |= earlier.has[i]
		}
	}
	clear(s.pending) // blocks come in order, so an earlier one will never be finished
	if slices.Min(p.has[:]) != 1<<64-1 {
		s.pending[p.Block] = p
		return
	}
	s.finished = append(s.finished, p.Sieve)
	if len(s.finished) == sievesPerSave {
		s.flush(ctx)
	}
}

func (s *Siever) flush(ctx context.Context) {
	if s != nil && len(s.finished) > 0 {
		s.Save(ctx, s.last, s.finished)
		s.finished = nil
	}
}
