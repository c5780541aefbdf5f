package rule

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/rule/match"
	"cairn/internal/search"
	"cairn/internal/segment/archive"
	"cairn/internal/source/quote"
	"cairn/internal/store"
	"cairn/internal/sys/retry"
	"cairn/internal/writer"
)

// A Trail is the database as rules read it. A segment.Reader is one.
type Trail interface {
	search.Trail
	quote.Events
	States(ctx context.Context, keys []store.StateKey) ([]store.State, error)
}

// An Engine applies rules to the events that arrive. Every instance runs one. A cursor and the
// findings that it covers change in one commit, and only from the cursor that was read, so each
// event counts exactly once.
type Engine struct {
	Trail Trail
	// Archive may be nil.
	Archive *archive.Archive
	Writer  *writer.Writer
	// FirstPolled returns when a source was first pulled, or zero. It may be nil.
	FirstPolled func(ctx context.Context, source string) (event.Time, error)
}

const (
	poll = 500 * time.Millisecond
	// rest follows a hit, so that a flood is a change of the finding now and then,
	// and not one for each event.
	rest = 5 * time.Second
	// save is how often a cursor that has passed no hit is stored.
	save = 10 * time.Second
	// maxPositions bounds one run, so that findings open while a long backlog is still being read.
	maxPositions = 250_000
)

// Begin gives each new rule its cursor, at the end of the trail.
func (e Engine) Begin(ctx context.Context, rules []config.Rule) error {
	if len(rules) == 0 {
		return nil
	}
	_, err := e.cursors(ctx, rules)
	return err
}

// Run applies rules until ctx ends. Those that look back in the trail go apart from the rest, so
// that a long search, or an archive that is out of reach, holds up no other sort.
func (e Engine) Run(ctx context.Context, rules []config.Rule) {
	type sort struct{ isNew, hasWindow bool }
	sorted := map[sort][]config.Rule{}
	for _, r := range rules {
		sorted[sort{r.New, r.Window > 0}] = append(sorted[sort{r.New, r.Window > 0}], r)
	}
	var running sync.WaitGroup
	for _, alike := range sorted {
		running.Go(func() { (&follower{Engine: e, rules: alike}).run(ctx) })
	}
	running.Wait()
}

// A follower is one instance's place in some rules.
type follower struct {
	Engine
	rules []config.Rule
	// cohorts are usually one. A rule that was out of the configuration for a while is behind the
	// others, and joins them once it has caught up.
	cohorts []*cohort
	// current is false until the cursors have been read, and whenever they may have moved.
	current bool
}

// A cohort is the rules that have one place in the trail, and so read it together.
type cohort struct {
	*judge
	// stored is the cursor as last seen. No hit lies between it and next.
	stored, next int64
	savedAt      time.Time
	// edition is that of the trail when the judge last read it.
	edition search.Edition
}

func (f *follower) run(ctx context.Context) {
	retries := retry.Every(rest)
	retries.OnFailure = func(err error, failures int) {
		if failures == 1 {
			slog.Warn("rules are waiting to read or write the trail", "first", f.rules[0].Name, "rules", len(f.rules), "error", err)
		}
		f.current = false
	}
	for ctx.Err() == nil {
		var pause time.Duration
		began := time.Now()
		// This fails only once ctx has ended.
		_ = retries.Do(ctx, func() (err error) {
			pause, err = f.step(ctx)
			return err
		})
		if pause > 0 {
			// Looking back costs as much for one new event as for many, so a slow run waits for more.
			pause = max(pause, min(time.Since(began), rest))
		}
		retry.Sleep(ctx, pause)
	}
}

// step judges one run for each cohort, and returns how long to wait before the next.
func (f *follower) step(ctx context.Context) (pause time.Duration, err error) {
	if !f.current {
		return 0, f.formCohorts(ctx)
	}
	end, err := f.Trail.End(ctx)
	if err != nil {
		return 0, err
	}
	pause = poll
	behind := false
	for _, c := range f.cohorts {
		anyHit, err := f.advance(ctx, c, end)
		if err != nil {
			return 0, err
		}
		if anyHit {
			pause = rest
		}
		behind = behind || c.next < end
	}
	if behind {
		return 0, nil
	}
	if len(f.cohorts) > 1 {
		// They have all stored the same cursor, and can be joined.
		f.current = false
	}
	return pause, nil
}

func (f *follower) formCohorts(ctx context.Context) error {
	cursors, err := f.cursors(ctx, f.rules)
	if err != nil {
		return err
	}
	rulesAt := map[int64][]config.Rule{}
	for i, r := range f.rules {
		rulesAt[cursors[i]] = append(rulesAt[cursors[i]], r)
	}
	earlier := f.cohorts
	f.cohorts, f.current = nil, true
	for _, cursor := range slices.Sorted(maps.Keys(rulesAt)) {
		c := &cohort{}
		if len(earlier) == 1 && len(rulesAt) == 1 {
			c = earlier[0]
		} else {
			c.judge = newJudge(rulesAt[cursor])
		}
		c.stored, c.next, c.savedAt = cursor, cursor, time.Now()
		f.cohorts = append(f.cohorts, c)
	}
	return nil
}

// advance judges a cohort's next run, which ends no later than end.
func (f *follower) advance(ctx context.Context, c *cohort, end int64) (anyHit bool, err error) {
	var verdicts []verdict
	if c.next < end {
		verdicts, err = f.judgeNext(ctx, c, end)
		if err != nil {
			return false, err
		}
	}
	isDue := time.Since(c.savedAt) > save || len(f.cohorts) > 1
	if len(verdicts) == 0 && (c.next == c.stored || !isDue) {
		return false, nil
	}
	moved, err := f.commit(ctx, c.rules, c.stored, c.next, verdicts)
	c.stored, c.savedAt = c.next, time.Now()
	if !moved {
		// Another instance has been quicker, so go on from its cursor.
		f.current = false
	}
	return len(verdicts) > 0, err
}

func (f *follower) judgeNext(ctx context.Context, c *cohort, end int64) ([]verdict, error) {
	end, err := search.EndOfRun(ctx, f.Trail, c.next, end, maxPositions)
	if err != nil {
		return nil, err
	}
	view, err := search.NewView(ctx, f.Trail, search.Options{Archive: f.Archive, IngestPressed: f.Writer.Pressed})
	if err != nil {
		return nil, err
	}
	if edition := view.Edition(); edition != c.edition {
		// The event by which a group was known may have been erased or dropped.
		clear(c.seen)
		c.edition = edition
	}
	verdicts, next, err := c.run(ctx, view, match.Range{First: c.next, End: end})
	if err != nil {
		return nil, err
	}
	c.next = next
	return verdicts, nil
}
