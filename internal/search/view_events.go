package search

import (
	"context"
	"slices"

	"cairn/internal/event"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// isArchived reports whether the View reads a position from the archive.
func (v *View) isArchived(position int64) bool {
	return slices.ContainsFunc(v.archived, containing(position))
}

// eachAt visits the events at the positions, which must be sorted.
func (v *View) eachAt(ctx context.Context, positions []int64, visit func(*event.Event) error) (err error) {
	visit = v.scope.confineVisit(visit)
	for len(positions) > 0 && err == nil {
		file := v.files.At(positions[0])
		together := slices.IndexFunc(positions, func(position int64) bool { return v.files.At(position) != file })
		if together < 0 {
			together = len(positions)
		}
		if file == nil {
			err = v.trail.EachAt(ctx, positions[:together], v.unlessExpired(visit))
		} else {
			err = file.EachAt(ctx, positions[:together], visit)
		}
		positions = positions[together:]
	}
	return err
}

// Event returns the event at a position, or fails with store.ErrNotFound.
func (v *View) Event(ctx context.Context, position int64) (found *event.Event, err error) {
	if !v.state.Absent().Has(position) || v.files.At(position) != nil {
		err = v.eachAt(ctx, []int64{position}, func(e *event.Event) error {
			found = new(*e)
			return nil
		})
	}
	if found == nil && err == nil {
		err = store.ErrNotFound
	}
	return found, v.failIfMoved(ctx, err, containing(position))
}

// Bytes returns an event's bytes, and its delivery without the body. It fails with ErrWithheld
// for bytes outside the scope.
func (v *View) Bytes(ctx context.Context, e *event.Event) (bytes []byte, delivery *store.Delivery, err error) {
	if v.isArchived(e.Position) {
		bytes, delivery, err = segment.BytesOf(ctx, v.files, e)
	} else {
		bytes, delivery, err = v.trail.Bytes(ctx, e)
	}
	if err == nil && v.scope.withholds(e, bytes) {
		return nil, nil, ErrWithheld
	}
	return bytes, delivery, v.failIfMoved(ctx, err, containing(e.Position))
}

// EachBytes implements BytesReader. For bytes outside the scope, the visit gets ErrWithheld.
func (v *View) EachBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error {
	err := v.eachBytes(ctx, events, v.scope.guard(events, visit))
	if err == nil {
		return nil
	}
	return v.failIfMoved(ctx, err, func(m custody.Month) bool {
		return slices.ContainsFunc(events, func(e event.Event) bool { return m.Contains(e.Position) })
	})
}

// eachBytes visits the events that are in the database, and then those in the archive.
func (v *View) eachBytes(ctx context.Context, events []event.Event, visit store.BytesVisit) error {
	if len(v.archived) == 0 {
		return v.trail.EachCheckedBytes(ctx, events, visit)
	}
	var inDatabase, inArchive []int
	for i := range events {
		if v.isArchived(events[i].Position) {
			inArchive = append(inArchive, i)
		} else {
			inDatabase = append(inDatabase, i)
		}
	}
	if err := eachBytesAt(ctx, v.trail.EachCheckedBytes, events, inDatabase, visit); err != nil {
		return err
	}
	return eachBytesAt(ctx, v.files.EachBytes, events, inArchive, visit)
}

// An eachBytesFunc is the EachBytes of some place.
type eachBytesFunc = func(context.Context, []event.Event, store.BytesVisit) error

// eachBytesAt reads only the events at the indexes. The visit gets each one's index in events.
func eachBytesAt(ctx context.Context, eachBytes eachBytesFunc, events []event.Event, indexes []int, visit store.BytesVisit) error {
	chosen := make([]event.Event, len(indexes))
	for i, index := range indexes {
		chosen[i] = events[index]
	}
	return eachBytes(ctx, chosen, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		return visit(indexes[i], bytes, d, damage)
	})
}
