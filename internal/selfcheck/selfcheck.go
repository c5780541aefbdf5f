// Package selfcheck has a running server verify its own trail.
package selfcheck

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/verify"
)

// A Status is what the checks so far have found.
type Status struct {
	State      string      `json:"state"`
	CheckedAt  *event.Time `json:"checked_at"`
	Events     int64       `json:"events"`
	FullPassAt *event.Time `json:"full_pass_at"`
	Problems   []string    `json:"problems"`
}

// A Checker verifies one trail.
type Checker struct {
	trail  *store.Reader
	key    ledger.Verifier
	mu     sync.Mutex
	status Status
}

// New returns a Checker that has checked nothing.
func New(trail *store.Reader, key ledger.Verifier) *Checker {
	return &Checker{trail: trail, key: key, status: Status{State: "unchecked", Problems: []string{}}}
}

// Status does not wait for a check in progress.
func (c *Checker) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// Run checks until ctx ends. It rests ten times as long as it works, and at least
// for interval.
func (c *Checker) Run(ctx context.Context, interval time.Duration) {
	for {
		began := time.Now()
		if r, err := verify.Run(ctx, verify.Options{Trail: c.trail, Key: c.key}); ctx.Err() != nil {
			return
		} else if err != nil {
			slog.Warn("the trail could not be verified", "error", err)
		} else {
			s := Status{"whole", new(event.At(began)), r.Sound, new(event.At(began)), r.Failures()}
			if !r.OK() {
				s.State = "damaged"
			}
			c.mu.Lock()
			c.status = s
			c.mu.Unlock()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(interval, 10*time.Since(began))):
		}
	}
}
