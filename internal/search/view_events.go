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

func (v *View) inFiles(position int64) bool {
	return slices.ContainsFunc(v.archived, func(m custody.Month) bool { return m.Contains(position) })
}

func holding(position int64) func(custody.Month) bool {
	return func(m custody.Month) bool { return m.Contains(position) }
}

// Event implements Trail.
func (v *View) Event(ctx context.Context, position int64) (found *event.Event, err error) {
	switch m := v.state.At(position); {
	case m == nil || !m.Absent():
		found, err = v.database.Event(ctx, position)
	case v.inFiles(position):
		err = v.files.Walk(ctx, position, position+1, func(e *event.Event) error { found = new(*e); return nil })
	}
	if found == nil && err == nil {
		err = store.ErrNotFound
	}
	return found, v.settled(ctx, err, holding(position))
}

// Bytes implements Trail. It fails with ErrWithheld for bytes outside the scope.
func (v *View) Bytes(ctx context.Context, e *event.Event) (bytes []byte, delivery *store.Delivery, err error) {
	if v.inFiles(e.Position) {
		err = v.files.EachBytes(ctx, []event.Event{*e}, func(_ int, raw []byte, d *store.Delivery, damage error) error {
			bytes, delivery = slices.Clone(raw), new(*d)
			delivery.Body = nil
			return damage
		})
	} else {
		bytes, delivery, err = v.database.Bytes(ctx, e)
	}
	if err == nil && v.scope.withholds(e, bytes) {
		return nil, nil, ErrWithheld
	}
	return bytes, delivery, v.settled(ctx, err, holding(e.Position))
}

// EachBytes implements Trail. For bytes outside the scope, the visit gets ErrWithheld.
func (v *View) EachBytes(ctx context.Context, events []event.Event, visit bytesVisit) (err error) {
	visit = v.scope.guard(events, visit)
	if len(v.archived) == 0 {
		err = v.database.EachBytes(ctx, events, visit)
	} else if err = v.eachBytesIn(ctx, v.database.EachBytes, false, events, visit); err == nil {
		err = v.eachBytesIn(ctx, v.files.EachBytes, true, events, visit)
	}
	if err == nil {
		return nil
	}
	return v.settled(ctx, err, func(m custody.Month) bool {
		return slices.ContainsFunc(events, func(e event.Event) bool { return m.Contains(e.Position) })
	})
}

func (v *View) eachBytesIn(ctx context.Context, each func(context.Context, []event.Event, bytesVisit) error, files bool, events []event.Event, visit bytesVisit) error {
	var some []event.Event
	var indexes []int
	for i := range events {
		if v.inFiles(events[i].Position) == files {
			some, indexes = append(some, events[i]), append(indexes, i)
		}
	}
	return each(ctx, some, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		return visit(indexes[i], bytes, d, damage)
	})
}

// Run implements Trail. A run stays within the database, or within one archived month.
func (v *View) Run(ctx context.Context, f store.Filter, from, to int64) (events []event.Event, next int64, err error) {
	months := v.reached(f)
	switch i := slices.IndexFunc(months, func(m custody.Month) bool { return m.Last >= from }); {
	case i < 0:
		events, next, err = v.database.Run(ctx, v.stored(f), from, to)
	case from < months[i].First:
		events, next, err = v.database.Run(ctx, v.stored(f), from, min(to, months[i].First))
	default:
		events, next, err = v.runFiles(ctx, months[i], f, from, min(to, months[i].Last+1))
	}
	return events, next, v.settled(ctx, err, func(m custody.Month) bool { return m.Last >= from && reaches(f, m) })
}

// blocks is where in a month the engine found matches. With it, a long export asks once a
// month, and reads only those parts of the files.
type blocks struct {
	month   event.Month
	filter  store.Filter
	numbers []int64
}

const blockSize = 2048

func (v *View) runFiles(ctx context.Context, m custody.Month, f store.Filter, from, to int64) (events []event.Event, next int64, err error) {
	if v.blocks.month != m.Month || !reflect.DeepEqual(v.blocks.filter, f) {
		err := v.ask(ctx, []custody.Month{m}, func(files []custody.File) error {
			numbers, err := v.engine.Blocks(ctx, files, v.hinted(f), blockSize)
			if err == nil {
				v.blocks = blocks{m.Month, f, numbers}
			}
			return err
		})
		if err != nil {
			return nil, 0, err
		}
	}
	columns, size := query.Query{Root: f.Where}, 0
	i, _ := slices.BinarySearch(v.blocks.numbers, from/blockSize)
	for ; i < len(v.blocks.numbers) && len(events) == 0 && err == nil; i++ {
		start := v.blocks.numbers[i] * blockSize
		err = v.files.Walk(ctx, max(start, from), min(start+blockSize, to), func(e *event.Event) error {
			if at := f.Clock.Of(e); f.From != nil && at < *f.From || f.To != nil && at >= *f.To || !columns.Match(e, nil) {
				return nil
			}
			if events, size = append(events, *e), size+e.Span.Length+len(e.Text); size > pageText {
				return errEnough
			}
			return nil
		})
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	if len(events) == 0 {
		return nil, to, err
	}
	return events, events[len(events)-1].Position + 1, err
}
