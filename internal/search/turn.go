package search

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

// coresUnderPressure is what all scans share while ingest needs the machine. Go shares the cores
// equally among goroutines, so a few searches would otherwise leave the one writer very little.
var coresUnderPressure = semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2)))

// A turn is one worker's claim on those cores.
type turn struct {
	// pressed is Options.IngestPressed.
	pressed func() bool
	held    bool
}

// await gives up the turn, and waits for the next if ingest is pressed.
func (t *turn) await(ctx context.Context) error {
	t.end()
	if t.pressed == nil || !t.pressed() {
		return nil
	}
	err := coresUnderPressure.Acquire(ctx, 1)
	t.held = err == nil
	return err
}

func (t *turn) end() {
	if t.held {
		coresUnderPressure.Release(1)
		t.held = false
	}
}
