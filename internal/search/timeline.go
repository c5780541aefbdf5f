package search

import (
	"context"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
)

// A timeline knows the times of a request's matches. A histogram is drawn from one.
type timeline interface {
	// extent returns about the times of the first and last match, or store.ErrNotFound.
	extent(context.Context) (first, last event.Time, err error)
	// countBy counts the matches in each interval. The one that begins at origin has the key 0.
	countBy(ctx context.Context, origin event.Time, interval int64) (map[int64]int64, error)
}

// newTimeline leaves the counting to the database, unless SQL cannot decide the query.
func newTimeline(ctx context.Context, trail Trail, r Request, buckets int) (timeline, error) {
	if r.Query.NeedsMatch() {
		return scanTimeline(ctx, trail, r, buckets)
	}
	return columnTimeline{trail: trail, request: r, buckets: buckets}, nil
}

// A columnTimeline asks the database each time.
type columnTimeline struct {
	trail   Trail
	request Request
	buckets int
}

// extent first asks for the rough extent, which is cheap and may be widened to whole hours. It
// asks for the exact one only if the buckets will be shorter than an hour.
func (c columnTimeline) extent(ctx context.Context) (first, last event.Time, err error) {
	first, last, err = c.trail.Extent(ctx, c.request.filter(), true)
	if err != nil {
		return first, last, err
	}
	wholeHours := first%hour == 0 && (last+1)%hour == 0
	from, to := c.request.boundsOr(first, last)
	if wholeHours && intervalFor(from, to, c.buckets) < hour {
		return c.trail.Extent(ctx, c.request.filter(), false)
	}
	return first, last, nil
}

func (c columnTimeline) countBy(ctx context.Context, origin event.Time, interval int64) (map[int64]int64, error) {
	f := c.request.filter()
	if f.From == nil {
		// An older event may have arrived since the extent was read.
		f.From = &origin
	}
	return c.trail.CountBy(ctx, f, origin, interval)
}

// A scannedTimeline holds the result of one scan, as the number of matches in each second,
// minute, hour or day.
type scannedTimeline map[event.Time]int64

// maxUnitRatio is the most times that one unit of a scannedTimeline goes into the next.
const maxUnitRatio = 60

// scanTimeline starts by counting in seconds. To bound its memory it moves to the next longer
// unit, but only once the matches are so spread out that the histogram's interval will be a
// multiple of that unit.
func scanTimeline(ctx context.Context, trail Trail, r Request, buckets int) (scannedTimeline, error) {
	counts := scannedTimeline{}
	units := []int64{second, minute, hour, day}
	maxEntries := maxUnitRatio * (buckets + 2)
	err := r.scanAll(ctx, trail, func(e *event.Event) error {
		counts[floor(r.Clock.Of(e), units[0])]++
		if len(units) > 1 && len(counts) > maxEntries {
			units = units[1:]
			counts = counts.inUnit(units[0])
		}
		return nil
	})
	return counts, err
}

// inUnit returns the same matches, counted in a longer unit.
func (s scannedTimeline) inUnit(unit int64) scannedTimeline {
	coarser := scannedTimeline{}
	for at, n := range s {
		coarser[floor(at, unit)] += n
	}
	return coarser
}

func (s scannedTimeline) extent(context.Context) (first, last event.Time, err error) {
	if len(s) == 0 {
		return 0, 0, store.ErrNotFound
	}
	times := slices.Collect(maps.Keys(s))
	return slices.Min(times), slices.Max(times), nil
}

func (s scannedTimeline) countBy(_ context.Context, origin event.Time, interval int64) (map[int64]int64, error) {
	counts := map[int64]int64{}
	for at, n := range s {
		counts[int64(at-origin)/interval] += n
	}
	return counts, nil
}
