package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"cairn/internal/retention/seal"
	"cairn/internal/segment"
	"cairn/internal/store"
	"cairn/internal/sys/terminal"
	"cairn/internal/trail"
	"cairn/internal/words"
)

type sealCmd struct {
	Shrink bool `help:"Also rewrite a database that format 1 made, so that it gives room back. Ingest may have to wait."`
	storeFlags
}

func (c *sealCmd) Run(ctx context.Context) error {
	how := store.GiveBack
	if c.Shrink {
		how = store.Shrink
	}
	return c.location().WithOwner(ctx, func(w *trail.Writer, reader *segment.Reader) error {
		sealer := &seal.Sealer{Writer: w, Trail: reader, Location: trail.Location{JSONB: c.JSONB}}
		progress := terminal.NewProgress(os.Stderr)
		outcome, err := sealer.All(ctx, how, func(done, total int64) { progress.Show("sealed %d of %d events", done, total) })
		progress.Clear()
		if err == nil || outcome.Events > 0 {
			fmt.Printf("Sealed %s into %s.\n", words.Plural(outcome.Events, "event", "events"), words.Plural(outcome.Segments, "segment", "segments"))
		}
		if errors.Is(err, store.ErrNotOwner) {
			return fmt.Errorf("the sealed rows were not pruned: %w", err)
		}
		if err != nil {
			return err
		}
		if outcome.KeptForPsql {
			fmt.Println("The rows stay for psql, because the trail is served with --jsonb.")
		}
		if len(sealer.Damaged) > 0 {
			fmt.Printf("Positions %s stay unsealed, because some of them are damaged; run `cairn verify`.\n", words.Ranges(sealer.Damaged))
			return errFound
		}
		return nil
	})
}
