package trailtest

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"

	"cairn/internal/store"
)

// ErrStopped is how the step that a Stopper picks fails.
var ErrStopped = errors.New("stopped")

// A Stopper fails one step of some work. Each request is two steps: one before it takes effect,
// and one after.
type Stopper struct{ left atomic.Int64 }

// StopAt picks the nth step from now.
func (s *Stopper) StopAt(n int) { s.left.Store(int64(n)) }

// Disarm lets every later step pass, and reports whether the one that was picked was reached.
func (s *Stopper) Disarm() (reached bool) { return s.left.Swap(0) <= 0 }

// Step counts one step.
func (s *Stopper) Step() error {
	if s.left.Add(-1) == 0 {
		return ErrStopped
	}
	return nil
}

// Around makes a request between two steps.
func (s *Stopper) Around(request func() error) error {
	if err := s.Step(); err != nil {
		return err
	}
	return errors.Join(request(), s.Step())
}

// StopCommits starts the trail again, with a Stopper around each of its commits.
func (tr *Trail) StopCommits() *Stopper {
	tr.t.Helper()
	stopper := &Stopper{}
	tr.Wrap = func(b store.Backend) store.Backend { return stoppedCommits{b, stopper} }
	tr.Start()
	return stopper
}

type stoppedCommits struct {
	store.Backend
	stopper *Stopper
}

func (s stoppedCommits) Commit(ctx context.Context, conn *sql.Conn) error {
	return s.stopper.Around(func() error { return s.Backend.Commit(ctx, conn) })
}
