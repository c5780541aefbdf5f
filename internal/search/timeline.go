package search

import (
	"cmp"
	"context"
	"sync"

	"cairn/internal/event"
	"cairn/internal/store/custody"
)

// A timeline counts a request's matches over time, in one pass. If the request leaves an end open,
// the histogram's interval is known only after that pass. So the timeline counts in a unit that
// is sure to divide the interval, and moves to a longer unit as the matches spread.
type timeline struct {
	request Request
	buckets int
	counts  timeCounts

	mu sync.Mutex
	// extent is that of the matches so far.
	extent extent
}

// timeCounts counts events by the first instant of their unit of time.
type timeCounts struct {
	unit int64
	at   map[event.Time]int64
}

// inUnit returns the same events, counted in a unit that is a multiple of the present one.
func (c timeCounts) inUnit(unit int64) timeCounts {
	if unit == c.unit {
		return c
	}
	coarser := timeCounts{unit: unit, at: map[event.Time]int64{}}
	for at, n := range c.at {
		coarser.at[floor(at, unit)] += n
	}
	return coarser
}

// unitWith takes in the extent of more matches, and returns the unit to count them in. Every
// interval is a multiple of each of these units that is not longer than itself.
func (t *timeline) unitWith(more extent) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.extent = t.extent.join(more)
	first, last := t.request.boundsOr(t.extent.first, t.extent.last)
	if t.request.From != nil && t.request.To != nil {
		return intervalFor(first, last, t.buckets)
	}
	for _, unit := range []int64{day, hour, minute} {
		if unit <= intervalFor(first, last, t.buckets) {
			return unit
		}
	}
	return second
}

func (t *timeline) countBatch(m matches) (timeCounts, error) {
	clock := cmp.Or(t.request.Clock, event.Occurred)
	spread, err := m.extent(clock)
	if err != nil {
		return timeCounts{}, err
	}
	unit := t.unitWith(spread)
	counts := timeCounts{unit: unit, at: map[event.Time]int64{}}
	if start := floor(spread.first, unit); start == floor(spread.last, unit) {
		counts.at[start] = int64(m.rows.Count())
		return counts, nil
	}
	if m.all && unit%hour == 0 {
		summed, err := m.batch.Counts()
		if err != nil {
			return counts, err
		}
		if summed != nil {
			for at, n := range summed.Hours[clock] {
				counts.at[floor(event.Time(at), unit)] += n
			}
			return counts, nil
		}
	}

	times, err := m.batch.Times(clock)
	if err != nil {
		return counts, err
	}
	// Neighbouring rows mostly fall into one unit, so they are counted before the map is touched.
	start, n := floor(spread.first, unit), int64(0)
	for row := range m.rows.EachSet() {
		if at := event.Time(times[row]); at < start || at >= start+event.Time(unit) {
			counts.at[start] += n
			start, n = floor(at, unit), 0
		}
		n++
	}
	counts.at[start] += n
	return counts, nil
}

func (t *timeline) countArchive(ctx context.Context, v *View, files []custody.File) (timeCounts, error) {
	spread, err := v.archiveExtent(ctx, files, t.request)
	if err != nil || spread.empty() {
		return timeCounts{unit: second}, err
	}
	counts := timeCounts{unit: t.unitWith(spread), at: map[event.Time]int64{}}
	origin := floor(spread.first, counts.unit)
	steps, err := v.engine.CountBy(ctx, files, t.request, origin, counts.unit)
	for step, n := range steps {
		counts.at[origin+event.Time(step*counts.unit)] = n
	}
	return counts, err
}

func (t *timeline) add(more timeCounts) error {
	t.counts = t.counts.inUnit(max(t.counts.unit, more.unit))
	for at, n := range more.at {
		t.counts.at[floor(at, t.counts.unit)] += n
	}
	return nil
}
