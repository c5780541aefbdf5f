package writer

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/store"
)

// A Moment is the trail as a task under the lock sees it.
type Moment struct {
	// Now is the database's clock, and End the position of the next event.
	Now event.Time
	End int64
	// Record appends one of Cairn's own events to this commit, with body as its JSON.
	Record func(e event.Event, body any) error
}

// EditSink changes a sink's row under the lock, and returns it as committed. For a
// sink that has no row, edit gets one with no name. It may run more than once.
func (w *Writer) EditSink(ctx context.Context, name string, edit func(*store.Sink, Moment) error) (store.Sink, error) {
	var sink store.Sink
	err := w.do(ctx, func(r *round) error {
		all, err := r.tx.Sinks(r.ctx)
		if err != nil {
			return err
		}
		sink = all[name]
		if err := edit(&sink, Moment{r.tx.Now, r.tip.next(), r.record}); err != nil || sink == all[name] {
			return err
		}
		return r.tx.PutSink(r.ctx, sink)
	})
	if err != nil {
		return store.Sink{}, err
	}
	return sink, nil
}
