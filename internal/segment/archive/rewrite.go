package archive

import (
	"context"
	"fmt"
	"strings"

	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// A file is replaced in three steps, all under the retention lock:
//
//  1. Rewrite stores the new file beside the old one.
//  2. The caller signs a custody event that names the new file.
//  3. RemoveReplaced removes the old file.
//
// The signed record names a sound file at every moment. If the process is stopped, the other file
// is left over, and the next Tidy or RemoveReplaced of that month removes it.

// Rewrite stores a file that can take the place of old, with the events that from has at old's
// positions. It reads the file back whole, and calls check with its events. check must compare
// them with the ledger. If from has no event there, the error is segment.ErrNoEvents.
func (a *Archive) Rewrite(ctx context.Context, old custody.File, from store.EventSource, check func(store.EventSource) error) (custody.File, error) {
	withoutHash := old.Name[:max(strings.LastIndex(old.Name, "_"), 0)]
	written, err := a.writeFile(ctx, withoutHash, from, old.First, old.Last)
	if err != nil {
		return custody.File{}, fmt.Errorf("writing %s again: %w", old.Name, err)
	}
	// The new file answers for the same positions, even if events were left out at either end.
	written.First, written.Last = old.First, old.Last
	if err := a.Read(ctx, custody.Month{Files: []custody.File{written}}, check); err != nil {
		return custody.File{}, fmt.Errorf("writing %s again: %w", old.Name, err)
	}
	return written, nil
}
