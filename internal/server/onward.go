package server

import (
	"context"
	"sync"

	"cairn/internal/rule"
	"cairn/internal/sink"
)

// openOnward gives new sinks and rules their cursors, before any event is accepted.
func (s *Server) openOnward(ctx context.Context, settings *settings) error {
	s.rules = rule.Engine{Trail: s.reader, Writer: s.writer.Writer}
	s.sinks = sink.New(sink.Options{
		Trail: s.reader, Writer: s.writer.Writer, PublicURL: s.URL(), Integrity: s.checker.Status, Metrics: s.metrics,
	}, settings.sinks)
	if err := s.sinks.Begin(ctx); err != nil {
		return err
	}
	return s.rules.Begin(ctx, settings.rules)
}

// runOnward runs the sinks and the rules until ctx ends, afresh after each reload.
func (s *Server) runOnward(ctx context.Context) {
	for ctx.Err() == nil {
		settings := s.settings.Load()
		current, stop := context.WithCancel(ctx)
		var running sync.WaitGroup
		running.Go(func() { s.sinks.Run(current, settings.sinks) })
		running.Go(func() { s.rules.Run(current, settings.rules) })
		select {
		case <-ctx.Done():
		case <-settings.replaced:
		}
		stop()
		running.Wait()
	}
}
