package server

import (
	"context"
	"log/slog"
	"os"
	"sync"

	"cairn/internal/event"
	"cairn/internal/evidence/witness"
	"cairn/internal/intake/pull"
	"cairn/internal/rule"
	"cairn/internal/sink"
)

// openOnward gives new sinks and rules their cursors, before any event is accepted.
func (s *Server) openOnward(ctx context.Context, settings *settings) error {
	s.sinks = sink.New(sink.Options{
		Trail: s.reader, Writer: s.writer.Writer, PublicURL: s.URL(), Integrity: s.checker.Status, Metrics: s.metrics,
		Tokens: s.tokens.Load,
	}, settings.sinks)
	s.witness = witness.New(witness.Options{
		Trail: s.reader, Writer: s.writer.Writer, Head: s.writer.Store.Head, Key: s.writer.Key, Metrics: s.metrics,
	}, settings.witnesses)
	if err := s.sinks.Begin(ctx); err != nil {
		return err
	}
	return s.ruleEngine(settings).Begin(ctx, settings.rules.Rules)
}

func (s *Server) ruleEngine(settings *settings) rule.Engine {
	files := settings.retention.Files()
	firstPolled := func(ctx context.Context, source string) (event.Time, error) {
		return pull.FirstPolled(ctx, s.reader, source)
	}
	return rule.Engine{Trail: s.reader, Archive: files, Writer: s.writer.Writer, FirstPolled: firstPolled}
}

// runOnward runs the pulls, the sinks, the rules and the witnesses until ctx ends, afresh after each reload.
func (s *Server) runOnward(ctx context.Context) {
	// The alarm outlives reloads, so that an episode is told once.
	var watching sync.WaitGroup
	defer watching.Wait()
	host, _ := os.Hostname()
	watching.Go(func() { s.sinks.WatchCommits(ctx, sink.Instance{Host: host, Store: s.storeCondition}) })

	for ctx.Err() == nil {
		settings := s.settings.Load()
		current, stop := context.WithCancel(ctx)
		var running sync.WaitGroup
		for _, p := range settings.pulls {
			running.Go(func() { pull.NewPuller(p, s.writer.Writer).Run(current) })
		}
		if len(settings.config.Sigma) > 0 {
			slog.Info("rules are loaded", "in_force", len(settings.rules.Rules), "not_usable", len(settings.rules.Unusable))
		}
		running.Go(func() { s.sinks.Run(current, settings.sinks) })
		running.Go(func() { s.ruleEngine(settings).Run(current, settings.rules.Rules) })
		running.Go(func() { s.witness.Run(current, settings.witnesses) })
		select {
		case <-ctx.Done():
		case <-settings.replaced:
		}
		stop()
		running.Wait()
	}
}
