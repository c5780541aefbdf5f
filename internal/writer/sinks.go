package writer

import (
	"context"

	"cairn/internal/store"
)

// EditSink changes a sink's row under the lock, and returns it as committed. For a
// sink that has no row, edit gets one with no name. It may run more than once.
func (w *Writer) EditSink(ctx context.Context, name string, edit func(*store.Sink, Moment) error) (store.Sink, error) {
	var sink store.Sink
	err := w.Amend(ctx, func(ctx context.Context, tx *store.Tx, m Moment) error {
		all, err := tx.Sinks(ctx)
		if err != nil {
			return err
		}
		sink = all[name]
		if err := edit(&sink, m); err != nil || sink == all[name] {
			return err
		}
		return tx.PutSink(ctx, sink)
	})
	if err != nil {
		return store.Sink{}, err
	}
	return sink, nil
}
