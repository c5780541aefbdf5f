package search

import (
	"context"
	"errors"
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

// These lengths are in microseconds, because a time.Duration cannot exceed 292 years.
const (
	second = 1_000_000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	year   = 365 * day
)

// intervals lists the lengths that a bucket may have, shortest first.
var intervals = []int64{
	second, 2 * second, 5 * second, 10 * second, 15 * second, 30 * second,
	minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute,
	hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 4 * day, 7 * day, 14 * day, 30 * day, 90 * day, 180 * day,
	year, 2 * year, 5 * year, 10 * year, 20 * year, 50 * year, 100 * year, 200 * year, 500 * year, 1000 * year,
	2000 * year, 5000 * year, 10_000 * year,
}

// intervalFor returns the shortest interval with which that many buckets cover first to last.
func intervalFor(first, last event.Time, buckets int) int64 {
	shortest := int64(last-first)/int64(buckets) + 1
	i, _ := slices.BinarySearch(intervals, shortest)
	return intervals[min(i, len(intervals)-1)]
}

// floor rounds t down to the start of its interval. Intervals are counted from the first instant
// of year 1, because no time is earlier. That day was a Monday, so weeks begin on Mondays.
func floor(t event.Time, interval int64) event.Time {
	return t - (t-event.MinTime)%event.Time(interval)
}

// CountOverTime counts the matches in about that many buckets. Where r leaves an end open, the
// histogram stops at the first or last match, and has no bucket if nothing matches.
func CountOverTime(ctx context.Context, trail Trail, r Request, buckets int) (Histogram, error) {
	h := Histogram{IntervalSeconds: 1, Buckets: []Bucket{}}
	r, err := r.narrowed(ctx, trail)
	if err != nil {
		return h, err
	}
	matches, err := newTimeline(ctx, trail, r, buckets)
	if err != nil {
		return h, err
	}
	first, last, err := r.histogramRange(ctx, matches)
	if errors.Is(err, store.ErrNotFound) {
		return h, nil
	}
	if err != nil {
		return h, err
	}
	if first > last {
		return h, nil
	}

	interval := intervalFor(first, last, buckets)
	origin := floor(first, interval)
	counts, err := matches.countBy(ctx, origin, interval)
	if err != nil {
		return h, err
	}
	h.IntervalSeconds = interval / second
	bucketCount := int64(last-origin)/interval + 1
	for i := range bucketCount {
		start := origin + event.Time(i*interval)
		h.Buckets = append(h.Buckets, Bucket{At: start.Std(), Count: counts[i]})
		h.Count += counts[i]
	}
	return h, nil
}

// histogramRange returns the first and last instant that a histogram must cover. It returns
// store.ErrNotFound if r leaves an end open and nothing matches.
func (r Request) histogramRange(ctx context.Context, matches timeline) (first, last event.Time, err error) {
	if r.From == nil || r.To == nil {
		first, last, err = matches.extent(ctx)
		if err != nil {
			return 0, 0, err
		}
	}
	if r.From != nil && r.To == nil {
		// The extent may have been rounded down, to a time before the request begins.
		last = max(last, *r.From)
	}
	first, last = r.boundsOr(first, last)
	return first, last, nil
}

// boundsOr returns the first and last instant of r, or the given one where r leaves an end open.
func (r Request) boundsOr(first, last event.Time) (event.Time, event.Time) {
	if r.From != nil {
		first = *r.From
	}
	if r.To != nil {
		last = *r.To - 1
	}
	return first, last
}
