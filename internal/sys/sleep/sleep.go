// Package sleep lets a loop rest without outliving its context.
package sleep

import (
	"context"
	"time"
)

// For waits until d has passed or ctx has ended.
func For(ctx context.Context, d time.Duration) { Lightly(ctx, d, nil) }

// Lightly is For, which a value on wake also ends.
func Lightly(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
}

// Wake leaves a value on a channel with room for one, unless one is there already.
func Wake(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
