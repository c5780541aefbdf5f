// Package selfcheck has a running server verify its own trail: new events often, and all
// of it in a slow pass. What fails becomes a damage finding.
package selfcheck

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/query/sieve"
	"cairn/internal/store"
	"cairn/internal/sys/retry"
	"cairn/internal/verify"
	"cairn/internal/writer"
)

// A Status is what this instance's checks have found.
type Status struct {
	State      string      `json:"state"`
	CheckedAt  *event.Time `json:"checked_at"`
	Events     int64       `json:"events"`
	FullPassAt *event.Time `json:"full_pass_at"`
	Problems   []string    `json:"problems"`
	// Acknowledged are failures that a person has accepted, and Unchecked says which
	// archived months could not be read.
	Acknowledged []string `json:"acknowledged"`
	Unchecked    []string `json:"unchecked"`
}

// A Checker verifies one trail.
type Checker struct {
	Trail  *store.Reader
	Key    ledger.Verifier
	Writer *writer.Writer
	// Archive returns the one now in force, or nil. It may be nil itself.
	Archive func() verify.Archive

	newSieves *verify.Siever

	mu sync.Mutex
	// full is the last pass over everything, and recent the checks of what came after.
	full   *outcome
	recent []outcome
	// tables holds the failures of the last audit of the side tables.
	tables []string
}

type outcome struct {
	at                            event.Time
	end, sound                    int64
	failures, accepted, unchecked []string
}

func outcomeOf(r *verify.Report) outcome {
	return outcome{event.At(time.Now()), r.Head.End(), r.Sound, r.Failures(), r.Accepted(), r.Unchecked}
}

// Status does not wait for a check in progress.
func (c *Checker) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := Status{State: "unchecked", Problems: []string{}, Acknowledged: []string{}, Unchecked: []string{}}
	add := func(o outcome) {
		if s.CheckedAt == nil || o.at > *s.CheckedAt {
			s.CheckedAt = &o.at
		}
		s.Events, s.Problems = s.Events+o.sound, append(s.Problems, o.failures...)
	}
	if c.full != nil {
		add(*c.full)
		s.State, s.FullPassAt = "whole", new(c.full.at)
		s.Acknowledged, s.Unchecked = append(s.Acknowledged, c.full.accepted...), append(s.Unchecked, c.full.unchecked...)
	}
	for _, o := range c.recent {
		if c.full != nil {
			o.sound = min(o.sound, o.end-c.full.end) // the pass has counted the rest
		}
		add(o)
	}
	s.Problems = append(s.Problems, c.tables...)
	if len(s.Problems) > 0 {
		s.State = "damaged"
	}
	return s
}

const (
	// A pass rests this many times as long as it works: between its steps, and then before the next.
	stepRest, passRest = 3, 25
	longestRest        = 7 * 24 * time.Hour
	longestStepRest    = 5 * time.Second
)

// Run checks until ctx ends, and looks at new events after each interval.
func (c *Checker) Run(ctx context.Context, interval time.Duration) {
	var running sync.WaitGroup
	defer running.Wait()
	c.newSieves = c.siever()
	running.Go(func() { c.watchTables(ctx, interval) })
	again := make(chan struct{}, 1)
	running.Go(func() {
		for from := int64(-1); ctx.Err() == nil; retry.Sleep(ctx, interval) {
			var failed bool
			if from, failed = c.checkNew(ctx, from); failed {
				retry.Wake(again)
			}
		}
	})
	for ctx.Err() == nil {
		began := time.Now()
		rest := time.Duration(0)
		if c.checkAll(ctx) {
			rest = min(passRest*time.Since(began), longestRest)
		}
		retry.SleepUnlessWoken(ctx, max(rest, interval), again)
	}
}

// pace returns what rests after each step. It gives way to ingest that needs the whole
// machine, since senders give up and a check can catch up, but it never stops.
func (c *Checker) pace(ctx context.Context, times int) func(done, total int64) {
	stepped := time.Now()
	return func(_, _ int64) {
		rest := min(time.Duration(times)*time.Since(stepped), longestStepRest)
		if c.Writer.Pressed() {
			rest = longestStepRest
		}
		retry.Sleep(ctx, rest)
		stepped = time.Now()
	}
}

func warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("the trail could not be verified", "error", err)
	}
}

// siever stores what makes searches quick. The check has just read each event, and knows it to be sound.
func (c *Checker) siever() *verify.Siever {
	return &verify.Siever{Save: func(ctx context.Context, last int64, sieves []*sieve.Sieve) {
		err := c.Writer.AmendAfter(ctx, last, func(ctx context.Context, tx *store.Tx, _ writer.Moment) error { return tx.PutSieves(ctx, sieves) })
		if err != nil && !errors.Is(err, writer.ErrOvertaken) && ctx.Err() == nil {
			slog.Warn("some searches will be slower until the next pass over the trail", "error", err)
		}
	}}
}

// checkNew returns where to go on from. The first call only finds that.
func (c *Checker) checkNew(ctx context.Context, from int64) (next int64, failed bool) {
	if from < 0 {
		end, err := c.Trail.End(ctx)
		if err != nil {
			return from, false
		}
		return end, false
	}
	r, err := verify.Range(ctx, verify.Options{Trail: c.Trail, Key: c.Key, Siever: c.newSieves, Progress: c.pace(ctx, 0)}, c.Trail, from, math.MaxInt64)
	if warn(ctx, err); err != nil {
		return from, false
	}
	// A problem has no position, and so may be an old one that was acknowledged.
	r.Problems = nil
	c.noteNew(outcomeOf(r))
	if !r.OK() {
		warn(ctx, c.report(ctx, r, false))
	}
	return max(from, r.Head.End()), !r.OK()
}

func (c *Checker) noteNew(o outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.full != nil && o.end <= c.full.end {
		o.end, o.failures = c.full.end, nil
	}
	if n := len(c.recent); n > 0 && o.end == c.recent[n-1].end {
		c.recent[n-1].at = o.at
		return
	}
	c.recent = append(c.recent, o)
}

// checkAll reports whether the trail is whole.
func (c *Checker) checkAll(ctx context.Context) bool {
	o := verify.Options{Trail: c.Trail, Key: c.Key, Siever: c.siever(), Progress: c.pace(ctx, stepRest)}
	if c.Archive != nil {
		o.Archive = c.Archive()
	}
	r, err := verify.Run(ctx, o)
	if warn(ctx, err); err != nil {
		return false
	}
	whole := r.OK()
	warn(ctx, c.reportTables(ctx, r.Mismatches))
	r.Mismatches, r.Tampered = nil, nil
	warn(ctx, c.report(ctx, r, true))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.full = new(outcomeOf(r))
	for len(c.recent) > 0 && c.recent[0].end <= c.full.end {
		c.recent = c.recent[1:]
	}
	return whole
}
