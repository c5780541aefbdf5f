package search

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"cairn/internal/event"
	"cairn/internal/store"
)

// A Histogram counts matches over time.
type Histogram struct {
	IntervalSeconds int64    `json:"interval_seconds"`
	Buckets         []Bucket `json:"buckets"`
	Count           int64    `json:"count"`
}

// A Bucket counts the matches in the interval that begins at At.
type Bucket struct {
	At    time.Time `json:"at"`
	Count int64     `json:"count"`
}

// Lengths are microseconds, because a time.Duration ends at 292 years.
const (
	second = 1_000_000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	year   = 365 * day
)

var intervals = []int64{
	second, 2 * second, 5 * second, 10 * second, 15 * second, 30 * second,
	minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
	hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 4 * day, 7 * day, 14 * day, 30 * day, 90 * day, 180 * day,
	year, 2 * year, 5 * year, 10 * year, 20 * year, 50 * year, 100 * year, 200 * year, 500 * year, 1000 * year,
	2000 * year, 5000 * year, 10_000 * year,
}

// intervalFor returns the shortest interval of which so many span first to last.
func intervalFor(first, last event.Time, buckets int) int64 {
	i, _ := slices.BinarySearch(intervals, int64(last-first)/int64(buckets)+1)
	return intervals[min(i, len(intervals)-1)]
}

// floor counts intervals from the first instant of year 1. No time is before it,
// and it began a Monday, so weeks do too.
func floor(t event.Time, interval int64) event.Time {
	return t - (t-event.MinTime)%event.Time(interval)
}

// Over counts the matches in about so many buckets. An end that r leaves open is
// that of the matches; if there is none, there is no bucket.
func Over(ctx context.Context, trail Trail, r Request, buckets int) (Histogram, error) {
	h := Histogram{IntervalSeconds: 1, Buckets: []Bucket{}}
	r, err := r.sieved(ctx, trail)
	if err != nil {
		return h, err
	}
	var src timeline = columnTimeline{trail, r, buckets}
	if r.Query.NeedsMatch() {
		scanned, err := scanTimeline(ctx, trail, r, buckets)
		if err != nil {
			return h, err
		}
		src = scanned
	}
	var first, last event.Time
	if r.From == nil || r.To == nil {
		if first, last, err = src.extent(ctx); errors.Is(err, store.ErrNotFound) {
			return h, nil
		} else if err != nil {
			return h, err
		}
	}
	if r.From != nil && r.To == nil {
		last = max(last, *r.From) // the extent may be rounded down
	}
	if first, last = r.ends(first, last); first > last {
		return h, nil
	}
	interval := intervalFor(first, last, buckets)
	origin := floor(first, interval)
	n := int64(last-origin)/interval + 1
	counts, err := src.countBy(ctx, origin, interval)
	if err != nil {
		return h, err
	}
	h.IntervalSeconds = interval / second
	for i := range n {
		h.Buckets = append(h.Buckets, Bucket{(origin + event.Time(i*interval)).Std(), counts[i]})
		h.Count += counts[i]
	}
	return h, nil
}

// ends replaces the first and last instant with r's own, where it has them.
func (r Request) ends(first, last event.Time) (event.Time, event.Time) {
	if r.From != nil {
		first = *r.From
	}
	if r.To != nil {
		last = *r.To - 1
	}
	return first, last
}

// A timeline knows when a request's matches fall.
type timeline interface {
	extent(context.Context) (first, last event.Time, err error)
	countBy(ctx context.Context, origin event.Time, interval int64) (map[int64]int64, error)
}

// A columnTimeline asks the database.
type columnTimeline struct {
	trail   Trail
	request Request
	buckets int
}

func (c columnTimeline) extent(ctx context.Context) (first, last event.Time, err error) {
	first, last, err = c.trail.Extent(ctx, c.request.filter(), true)
	wholeHours := first%hour == 0 && (last+1)%hour == 0
	if from, to := c.request.ends(first, last); err == nil && wholeHours && intervalFor(from, to, c.buckets) < hour {
		return c.trail.Extent(ctx, c.request.filter(), false)
	}
	return first, last, err
}

func (c columnTimeline) countBy(ctx context.Context, origin event.Time, interval int64) (map[int64]int64, error) {
	f := c.request.filter()
	if f.From == nil {
		f.From = &origin // an older event may have arrived since extent
	}
	return c.trail.CountBy(ctx, f, origin, interval)
}

// A scannedTimeline holds one pass over the bytes, as counts by second, minute,
// hour or day.
type scannedTimeline map[event.Time]int64

// scanTimeline moves to a coarser grain only when the matches are so spread that
// the histogram's interval will be a multiple of it.
func scanTimeline(ctx context.Context, trail Trail, r Request, buckets int) (scannedTimeline, error) {
	counts, grains := scannedTimeline{}, []int64{second, minute, hour, day}
	err := r.all(ctx, trail, func(e *event.Event) error {
		counts[floor(r.Clock.Of(e), grains[0])]++
		if len(grains) > 1 && len(counts) > 60*(buckets+2) {
			fine := counts
			counts, grains = scannedTimeline{}, grains[1:]
			for at, n := range fine {
				counts[floor(at, grains[0])] += n
			}
		}
		return nil
	})
	return counts, err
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
