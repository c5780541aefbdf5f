package server

import (
	"context"
	"log/slog"
	"time"

	"cairn/internal/store"
	"cairn/internal/sys/retry"
	"cairn/internal/writer/watch"
)

// keepWatch ticks until ctx ends. While the database is down a tick waits in the
// writer's queue, and the writer says why.
func (s *Server) keepWatch(ctx context.Context) {
	var applied *watch.Policy
	for {
		settings := s.settings.Load()
		policy := settings.policy
		var err error
		if policy != applied {
			err = s.writer.Reconsider(ctx, policy)
		}
		if err == nil {
			applied, err = policy, s.tick(ctx, policy)
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("looking for silent senders failed", "error", err)
		}
		retry.SleepUnlessWoken(ctx, policy.Interval(), settings.replaced)
		if ctx.Err() != nil {
			return
		}
	}
}

func (s *Server) tick(ctx context.Context, policy *watch.Policy) error {
	return s.refusals.Flush(func(refused []store.Refusals) error { return s.writer.Tick(ctx, policy, refused) })
}

// lastTick stores the refusals that would otherwise end with the process, and the time of the stop.
func (s *Server) lastTick(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	for s.refusals.Held() {
		if err := s.tick(ctx, s.settings.Load().policy); err != nil {
			slog.Warn("the latest refusals were not stored", "error", err)
			return
		}
	}
	if err := s.writer.Leave(ctx, s.settings.Load().policy); err != nil {
		slog.Warn("the time of the stop was not stored", "error", err)
	}
}
