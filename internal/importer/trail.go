package importer

import (
	"context"
	"fmt"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/writer"
)

// commitPatience lets an import ride out a restart of the database.
const commitPatience = 2 * time.Minute

// Trail is the Target that stores.
type Trail struct {
	Writer *writer.Writer
}

// Put implements Target.
func (t Trail) Put(d *event.Delivery, events []source.Event, checker source.Checker) func(context.Context) (writer.Result, error) {
	batch := t.Writer.Prepare(d, events, checker)
	return func(ctx context.Context) (writer.Result, error) {
		ctx, cancel := context.WithTimeout(ctx, commitPatience)
		defer cancel()
		result, err := t.Writer.Submit(ctx, batch)
		if err != nil {
			err = fmt.Errorf("storing: %w; run the import again, which repeats nothing", err)
		}
		return result, err
	}
}

// Report implements Target.
func (t Trail) Report(ctx context.Context, sender event.SenderKey, check func(source.State) []source.Report) error {
	ctx, cancel := context.WithTimeout(ctx, commitPatience)
	defer cancel()
	return t.Writer.Report(ctx, sender, check)
}
