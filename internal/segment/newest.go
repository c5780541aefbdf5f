package segment

import (
	"context"

	"cairn/internal/event"
)

// NewestUnredacted returns the last event that still has its content, or nil if none has. The file
// may be one that nothing vouches for.
func (f *File) NewestUnredacted(ctx context.Context) (newest *event.Event, err error) {
	defer recoverMalformed(&err)
	position := int64(-1)
	err = f.EachBatch(ctx, func(b Batch) error {
		positions, err := b.Positions()
		if err != nil {
			return err
		}
		types, err := b.Column("type")
		if err != nil {
			return err
		}
		for row, id := range types.IDs {
			if types.Values[id] != event.Redacted {
				position = max(position, positions[row])
			}
		}
		return nil
	})
	if err != nil || position < 0 {
		return nil, err
	}
	err = f.EachAt(ctx, []int64{position}, func(e *event.Event) error {
		newest = new(*e)
		return nil
	})
	return newest, err
}
