package store

import (
	"context"
	"errors"
	"math"

	"cairn/internal/query/sieve"
)

// The sieve table is derived from the events. A block with no row is searched in full,
// so any row may be deleted; the server's own check makes it again.

const sieveColumns = "block, first_occurred, last_occurred, first_received, last_received, bits"

// Sieves returns those of the blocks from first to last that have one.
func (s session) Sieves(ctx context.Context, first, last int64) ([]sieve.Sieve, error) {
	return list(ctx, s, func(k *sieve.Sieve) []any {
		return []any{&k.Block, &k.FirstOccurred, &k.LastOccurred, &k.FirstReceived, &k.LastReceived, &k.Bits}
	}, "select "+sieveColumns+" from sieve where block >= ? and block <= ?", first, last)
}

// PutSieves adds or replaces sieves.
func (tx *Tx) PutSieves(ctx context.Context, sieves []*sieve.Sieve) error {
	return upsert(ctx, tx.session, "sieve", sieveColumns, 1, sieves, func(k *sieve.Sieve) []any {
		return []any{k.Block, int64(k.FirstOccurred), int64(k.LastOccurred), int64(k.FirstReceived), int64(k.LastReceived), k.Bits}
	})
}

func (s session) dropSieves(ctx context.Context, first, last int64) error {
	return s.exec(ctx, "delete from sieve where block >= ? and block <= ?", first/sieve.Block, last/sieve.Block)
}

// A Range is the positions from First to Last.
type Range struct{ First, Last int64 }

const (
	// Reading only the candidates pays if they are at most a quarter of the events in
	// question, and few: 2% of the trail, or this many if that is more.
	fewCandidates = 256 * sieve.Block
	maxRanges     = 1000
)

var errMany = errors.New("too many candidates")

// Candidates returns ranges outside which no event matches f.Hint and f's times. It returns
// nil if it cannot narrow the search enough to be of use.
func (r *Reader) Candidates(ctx context.Context, f Filter) ([]Range, error) {
	probe := sieve.For(f.Hint)
	if probe == nil {
		return nil, nil
	}
	end, err := r.End(ctx)
	if err != nil {
		return nil, err
	}
	budget := max(fewCandidates, end/50)
	ranges, gaps, passed, ruledOut, err := r.sift(ctx, f, probe, budget)
	for _, gap := range gaps {
		// A long gap may be months that have left, or ones that are not yet sieved.
		n := min(gap.Last, end) - gap.First + 1
		if err == nil && n > 8*sieve.Block {
			err = r.one(ctx, "select count(*) from (select 1 from audit_event where position >= ? and position <= ? limit ?) as rows_there",
				[]any{gap.First, gap.Last, min(budget, ruledOut/3) + 1}, &n)
		}
		passed += max(n, 0)
		if passed > min(budget, ruledOut/3) {
			return nil, ignore(err, errMany)
		}
	}
	if err != nil {
		return nil, ignore(err, errMany)
	}
	return ranges, nil
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

// sift returns the candidates in order, and apart those of them that have no sieve. It counts
// the events in the blocks that pass the probe, and in those that only it rules out.
func (r *Reader) sift(ctx context.Context, f Filter, probe sieve.Probe, budget int64) (ranges, gaps []Range, passed, ruledOut int64, err error) {
	add := func(more Range) {
		if n := len(ranges); n > 0 && ranges[n-1].Last+1 == more.First {
			ranges[n-1].Last = more.Last
		} else {
			ranges = append(ranges, more)
		}
	}
	clock, from, to := map[bool]string{false: "occurred", true: "received"}[f.Clock == Received], int64(math.MinInt64), int64(math.MaxInt64)
	if f.From != nil {
		from = int64(*f.From)
	}
	if f.To != nil {
		to = int64(*f.To)
	}
	// Windows keep a search that gives up early from waiting for the rest of a long answer.
	const window = 256
	var block int64
	var inTime bool
	var bits []byte
	next := int64(0)
	for rows := window; rows == window && err == nil; {
		rows = 0
		err = r.each(ctx, "select block, wanted, case when wanted then bits end from (select block, bits, last_"+clock+" >= ? and first_"+clock+
			" < ? as wanted from sieve where block >= ? and block < ? order by block limit ?) as page order by block",
			[]any{from, to, next, int64(math.MaxInt64 / sieve.Block), window}, []any{&block, &inTime, &bits}, func() error {
				rows++
				if block > next {
					gap := Range{next * sieve.Block, block*sieve.Block - 1}
					gaps = append(gaps, gap)
					add(gap)
				}
				next = block + 1
				switch {
				case !inTime:
				case len(bits) == sieve.Size && !probe((*[sieve.Size]byte)(bits)):
					ruledOut += sieve.Block
				default:
					add(Range{block * sieve.Block, next*sieve.Block - 1})
					passed += sieve.Block
				}
				if passed > budget || len(ranges) > maxRanges {
					return errMany
				}
				return nil
			})
	}
	tail := Range{next * sieve.Block, math.MaxInt64}
	add(tail)
	return ranges, append(gaps, tail), passed, ruledOut, err
}
