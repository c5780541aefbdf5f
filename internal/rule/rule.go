// Package rule opens a finding when events match a configured query.
package rule

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/search/follow"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/sys/retry"
	"cairn/internal/writer"
)

// An Engine applies rules to one trail. Every instance runs one. A rule's cursor,
// counts and finding change in one commit, and only from the cursor that was read,
// so each event counts exactly once.
type Engine struct {
	Trail  search.Trail
	Writer *writer.Writer
}

const (
	poll = 500 * time.Millisecond
	// rest follows a match, so that a flood is a change of the finding now and then,
	// and not one for each event.
	rest = 5 * time.Second
	// save is how often a cursor that has passed no match is stored.
	save = 10 * time.Second

	cursorKey, windowKey = "cursor", "window"
	senderPrefix         = "rule:"
)

// subject is what a rule's finding is about, and what holds its state.
func subject(r config.Rule) event.SenderKey {
	return event.SenderKey{Source: event.Own, Sender: senderPrefix + r.Name}
}

// Begin gives each new rule its cursor, at the end of the trail.
func (e Engine) Begin(ctx context.Context, rules []config.Rule) error {
	for _, r := range rules {
		if err := e.follower(r).commit(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// Run applies rules until ctx ends.
func (e Engine) Run(ctx context.Context, rules []config.Rule) {
	var running sync.WaitGroup
	for _, r := range rules {
		running.Go(func() { e.follower(r).run(ctx) })
	}
	running.Wait()
}

// A follower is one instance's place in one rule.
type follower struct {
	Engine
	rule config.Rule
	// stored is the cursor as last seen, or unknown. No match lies between it and next.
	stored, next int64
	savedAt      time.Time
}

const unknown = -1

func (e Engine) follower(r config.Rule) *follower {
	return &follower{Engine: e, rule: r, stored: unknown}
}

func (f *follower) run(ctx context.Context) {
	retries := retry.Every(poll)
	retries.OnFailure = func(err error, failures int) {
		if failures == 1 {
			slog.Warn("a rule is waiting for the database", "rule", f.rule.Name, "error", err)
		}
		f.stored = unknown
	}
	for ctx.Err() == nil {
		var pause time.Duration
		// This fails only once ctx has ended.
		_ = retries.Do(ctx, func() (err error) {
			pause, err = f.step(ctx)
			return err
		})
		retry.Sleep(ctx, pause)
	}
}

func (f *follower) step(ctx context.Context) (pause time.Duration, err error) {
	if f.stored == unknown {
		return 0, f.commit(ctx, nil)
	}
	sifted, err := follow.Sift(ctx, f.Trail, f.rule.Query, f.next, false)
	if err != nil {
		return 0, err
	}
	own := names(f.rule.Query.Root, event.Own)
	matches := slices.DeleteFunc(sifted.Matches, func(r search.Record) bool {
		// Damaged bytes are a finding of their own, and no sign that they would have matched.
		return r.Source == event.Own && (!own || aboutRule(r.Event)) || r.Omitted != "" && !f.rule.Query.Match(r.Event, nil)
	})
	f.next, pause = sifted.Next, poll
	if len(matches) > 0 {
		pause = rest
	}
	if !sifted.CaughtUp {
		pause = 0
	}
	if len(matches) > 0 || f.next != f.stored && time.Since(f.savedAt) > save {
		err = f.commit(ctx, matches)
	}
	return pause, err
}

// aboutRule picks out the changes of any rule's finding. A rule must not see its own,
// nor two rules each other's.
func aboutRule(e *event.Event) bool {
	return strings.HasPrefix(e.Type, event.FindingType) && strings.HasPrefix(e.Target, event.Own+"/"+senderPrefix)
}

// names reports whether a query asks for a source by name. Only such a rule sees
// Cairn's own events, or else searching for a word would set off the rule for it.
func names(node query.Node, source string) bool {
	within := func(n query.Node) bool { return names(n, source) }
	switch n := node.(type) {
	case query.And:
		return slices.ContainsFunc(n, within)
	case query.Or:
		return slices.ContainsFunc(n, within)
	case query.Column:
		return n.Name == "source" && slices.Equal(n.Pattern, query.Pattern{source})
	}
	return false
}

// commit applies the matches before f.next. If another instance has been quicker, it
// drops them and goes on from that one's cursor.
func (f *follower) commit(ctx context.Context, matches []search.Record) error {
	stored, next := f.stored, f.next
	secret := f.Writer.Secret("cairn rule groups 1")
	var cursor int64
	err := f.Writer.ReportAt(ctx, subject(f.rule), func(s source.State, m writer.Moment) (reports []source.Report) {
		if stored == unknown {
			keyWindow(s, secret)
		}
		cursor = m.End
		if s.Get(cursorKey) != nil {
			cursor = check.Load[int64](s, cursorKey)
		}
		if cursor == stored {
			cursor, reports = next, apply(f.rule, s, secret, matches)
		}
		check.Save(s, cursorKey, cursor)
		return reports
	})
	if err == nil {
		f.stored, f.next, f.savedAt = cursor, cursor, time.Now()
	}
	return err
}
