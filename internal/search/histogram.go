package search

import (
	"context"
	"slices"
	"time"

	"cairn/internal/event"
	"cairn/internal/store/custody"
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
func CountOverTime(ctx context.Context, v *View, r Request, buckets int) (Histogram, error) {
	h := Histogram{IntervalSeconds: 1, Buckets: []Bucket{}}
	t := &timeline{request: r, buckets: buckets, extent: noExtent, counts: timeCounts{unit: second, at: map[event.Time]int64{}}}
	err := sumUp(ctx, v, r, summing[timeCounts]{
		ofBatch:   t.countBatch,
		ofArchive: func(files []custody.File) (timeCounts, error) { return t.countArchive(ctx, v, files) },
		add:       t.add,
	})
	first, last := r.boundsOr(t.extent.first, t.extent.last)
	openEnded := r.From == nil || r.To == nil
	if err != nil || first > last || openEnded && len(t.counts.at) == 0 {
		return h, err
	}

	interval := intervalFor(first, last, buckets)
	origin := floor(first, interval)
	counts := t.counts.inUnit(interval)
	h.IntervalSeconds = interval / second
	for start := origin; start <= last; start += event.Time(interval) {
		h.Buckets = append(h.Buckets, Bucket{At: start.Std(), Count: counts.at[start]})
		h.Count += counts.at[start]
	}
	return h, nil
}
