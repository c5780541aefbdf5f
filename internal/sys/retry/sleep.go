package retry

import (
	"context"
	"time"
)

// Sleep waits until d has passed or ctx has ended.
func Sleep(ctx context.Context, d time.Duration) { SleepUnlessWoken(ctx, d, nil) }

// SleepUnlessWoken is like Sleep, but it also ends when a value arrives on wake.
func SleepUnlessWoken(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
}

// Wake ends the current or the next wait on wake, which must have room for one value.
// It never blocks: if a value is there already, that one does the job.
func Wake(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
