package search

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Run implements Trail. A run stays within the database, or within one archived month.
func (v *View) Run(ctx context.Context, f store.Filter, from, to int64) (events []event.Event, next int64, err error) {
	needed := func(m custody.Month) bool { return m.Last >= from && overlaps(f, m) }
	i := slices.IndexFunc(v.archived, needed)
	switch {
	case i < 0:
		// No archived month lies ahead.
		events, next, err = v.database.Run(ctx, v.forDatabase(f), from, to)
	case from < v.archived[i].First:
		// Stop where the next archived month begins.
		events, next, err = v.database.Run(ctx, v.forDatabase(f), from, min(to, v.archived[i].First))
	default:
		month := v.archived[i]
		events, next, err = v.archivedRun(ctx, month, f, from, min(to, month.Last+1))
	}
	return events, next, v.failIfMoved(ctx, err, needed)
}

// blockSize is the number of positions in a block of an archived month.
const blockSize = 2048

// matchingBlocks records the blocks of one month in which the engine found matches of one filter.
// With it, a long export asks the engine once a month, and reads only those parts of the files.
type matchingBlocks struct {
	month   event.Month
	filter  store.Filter
	numbers []int64
}

// blocksOf returns in order the numbers of the blocks of m in which f may select an event.
func (v *View) blocksOf(ctx context.Context, m custody.Month, f store.Filter) ([]int64, error) {
	if v.blocks.month == m.Month && reflect.DeepEqual(v.blocks.filter, f) {
		return v.blocks.numbers, nil
	}
	files, err := v.checkedFiles(ctx, []custody.Month{m})
	if err != nil {
		return nil, err
	}
	numbers, err := v.engine.Blocks(ctx, files, v.forEngine(f), blockSize)
	if err != nil {
		return nil, err
	}
	v.blocks = matchingBlocks{month: m.Month, filter: f, numbers: numbers}
	return numbers, nil
}

// archivedRun is Run within one archived month. It returns events from the first block that has any.
func (v *View) archivedRun(ctx context.Context, m custody.Month, f store.Filter, from, to int64) ([]event.Event, int64, error) {
	blocks, err := v.blocksOf(ctx, m, f)
	if err != nil {
		return nil, 0, err
	}
	firstBlock, _ := slices.BinarySearch(blocks, from/blockSize)
	for _, block := range blocks[firstBlock:] {
		start := block * blockSize
		events, err := v.readArchived(ctx, f, max(start, from), min(start+blockSize, to))
		if err != nil {
			return nil, 0, err
		}
		if len(events) > 0 {
			return events, events[len(events)-1].Position + 1, nil
		}
	}
	return nil, to, nil
}

// readArchived returns the events that f selects in a range of positions. It stops early if they
// would not fit in a page.
func (v *View) readArchived(ctx context.Context, f store.Filter, from, to int64) ([]event.Event, error) {
	columns := query.Query{Root: f.Where}
	var events []event.Event
	size := 0
	err := v.files.Walk(ctx, from, to, func(e *event.Event) error {
		if !withinTimes(f, e) || !columns.Match(e, nil) {
			return nil
		}
		events = append(events, *e)
		size += e.Span.Length + len(e.Text)
		if size > maxPageBytes {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return events, nil
	}
	return events, err
}

// withinTimes reports whether f's times select e.
func withinTimes(f store.Filter, e *event.Event) bool {
	at := f.Clock.Of(e)
	return (f.From == nil || at >= *f.From) && (f.To == nil || at < *f.To)
}
