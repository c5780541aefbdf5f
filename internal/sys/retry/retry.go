// Package retry holds the one loop that tries, pauses and tries again. Loops that poll use its
// pauses too, because those end with their context.
package retry

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// A Policy says how long to pause between tries, and when to give up.
type Policy struct {
	// First is the pause after the first failure.
	First time.Duration
	// Growth multiplies the pause after each further failure, up to Longest.
	// Without them, every pause is First.
	Growth  float64
	Longest time.Duration
	// Jitter is the largest fraction by which a pause is shortened at random,
	// so that many clients do not retry in step.
	Jitter float64
	// LongestAsked bounds the pause that a server can ask for. See After.
	LongestAsked time.Duration
	// Tries is how often Do tries at most. Zero means no limit.
	Tries int
	// Wake, if set, ends a pause early when a value arrives on it.
	Wake <-chan struct{}
	// OnFailure, if set, is called before each pause. failures is 1 the first time.
	OnFailure func(err error, failures int)
}

// Every returns the policy that always pauses for the same time, and never gives up.
func Every(pause time.Duration) Policy { return Policy{First: pause} }

// Do calls try until it succeeds, its error is Final, the tries are used up or ctx ends.
// It always tries once, and returns the error of the last try.
func (p Policy) Do(ctx context.Context, try func() error) error {
	for failures := 1; ; failures++ {
		err := try()
		if final, ok := errors.AsType[*backoff.PermanentError](err); ok {
			return final.Err
		}
		var asked time.Duration
		if delayed, ok := errors.AsType[delayedError](err); ok {
			err, asked = delayed.error, delayed.asked
		}
		if err == nil || failures == p.Tries || ctx.Err() != nil {
			return err
		}
		if p.OnFailure != nil {
			p.OnFailure(err, failures)
		}
		SleepUnlessWoken(ctx, p.Pause(failures, asked), p.Wake)
		if ctx.Err() != nil {
			return err
		}
	}
}

// mostSteps is more steps than any policy needs to grow to its longest pause.
const mostSteps = 64

// Pause returns the time to wait after so many failures in a row, the last of which
// asked for a pause, or for zero. It is for callers that have other work to do meanwhile.
func (p Policy) Pause(failures int, asked time.Duration) time.Duration {
	// The library spreads a pause to both sides of a middle value, and a Policy gives the upper end.
	middle := 1 - p.Jitter/2
	pauses := backoff.ExponentialBackOff{
		InitialInterval:     time.Duration(middle * float64(p.First)),
		MaxInterval:         time.Duration(middle * float64(max(p.First, p.Longest))),
		Multiplier:          max(p.Growth, 1),
		RandomizationFactor: p.Jitter / 2 / middle,
	}
	var pause time.Duration
	for range min(failures, mostSteps) {
		pause = pauses.NextBackOff()
	}
	return max(pause, min(asked, p.LongestAsked))
}

// Final marks an error that another try would not cure. Final(nil) is nil.
func Final(err error) error { return backoff.Permanent(err) }

// After marks an error with the pause that the server asked for, as in a Retry-After header.
// That can lengthen the policy's pause, but not shorten it.
func After(asked time.Duration, err error) error { return delayedError{err, asked} }

type delayedError struct {
	error
	asked time.Duration
}
