package retry

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhatEndsASleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
		defer cancel()
		began, wake := time.Now(), make(chan struct{}, 1)
		Wake(wake)
		Wake(wake)
		for i, want := range []time.Duration{0, time.Minute, 90 * time.Second} {
			SleepUnlessWoken(ctx, time.Minute, wake)
			if time.Since(began) != want {
				t.Errorf("sleep %d ended at %v, want %v", i, time.Since(began), want)
			}
		}
	})
}
