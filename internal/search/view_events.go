package search

import (
	"context"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// isArchived reports whether the View reads a position from the archive.
func (v *View) isArchived(position int64) bool {
	return slices.ContainsFunc(v.archived, containing(position))
}

// Event implements Trail.
func (v *View) Event(ctx context.Context, position int64) (found *event.Event, err error) {
	month := v.state.At(position)
	switch {
	case month == nil || !month.Absent():
		found, err = v.database.Event(ctx, position)
	case v.isArchived(position):
		err = v.files.Walk(ctx, position, position+1, func(e *event.Event) error {
			found = new(*e)
			return nil
		})
	}
	if found == nil && err == nil {
		err = store.ErrNotFound
	}
	return found, v.failIfMoved(ctx, err, containing(position))
}

// Bytes implements Trail. It fails with ErrWithheld for bytes outside the scope.
func (v *View) Bytes(ctx context.Context, e *event.Event) (bytes []byte, delivery *store.Delivery, err error) {
	if v.isArchived(e.Position) {
		bytes, delivery, err = v.archivedBytes(ctx, e)
	} else {
		bytes, delivery, err = v.database.Bytes(ctx, e)
	}
	if err == nil && v.scope.withholds(e, bytes) {
		return nil, nil, ErrWithheld
	}
	return bytes, delivery, v.failIfMoved(ctx, err, containing(e.Position))
}

// archivedBytes returns copies of an archived event's bytes, and of its delivery without the body.
func (v *View) archivedBytes(ctx context.Context, e *event.Event) (bytes []byte, delivery *store.Delivery, err error) {
	err = v.files.EachBytes(ctx, []event.Event{*e}, func(_ int, raw []byte, d *store.Delivery, damage error) error {
		bytes = slices.Clone(raw)
		delivery = new(*d)
		delivery.Body = nil
		return damage
	})
	return bytes, delivery, err
}

// EachBytes implements Trail. For bytes outside the scope, the visit gets ErrWithheld.
func (v *View) EachBytes(ctx context.Context, events []event.Event, visit bytesVisit) error {
	err := v.eachBytes(ctx, events, v.scope.guard(events, visit))
	if err == nil {
		return nil
	}
	return v.failIfMoved(ctx, err, func(m custody.Month) bool {
		return slices.ContainsFunc(events, func(e event.Event) bool { return m.Contains(e.Position) })
	})
}

// eachBytes visits the events that are in the database, and then those in the archive.
func (v *View) eachBytes(ctx context.Context, events []event.Event, visit bytesVisit) error {
	if len(v.archived) == 0 {
		return v.database.EachBytes(ctx, events, visit)
	}
	var inDatabase, inArchive []int
	for i := range events {
		if v.isArchived(events[i].Position) {
			inArchive = append(inArchive, i)
		} else {
			inDatabase = append(inDatabase, i)
		}
	}
	if err := eachBytesAt(ctx, v.database, events, inDatabase, visit); err != nil {
		return err
	}
	return eachBytesAt(ctx, v.files, events, inArchive, visit)
}

// eachBytesAt reads only the events at the indexes. The visit gets each one's index in events.
func eachBytesAt(ctx context.Context, reader BytesReader, events []event.Event, indexes []int, visit bytesVisit) error {
	chosen := make([]event.Event, len(indexes))
	for i, index := range indexes {
		chosen[i] = events[index]
	}
	return reader.EachBytes(ctx, chosen, func(i int, bytes []byte, d *store.Delivery, damage error) error {
		return visit(indexes[i], bytes, d, damage)
	})
}
