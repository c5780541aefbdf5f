package selfcheck

import (
	"time"

	"cairn/internal/event"
	"cairn/internal/verify"
	"cairn/internal/words"
)

// A Status is what this instance's checks have found. The API serves it and signed reports hold
// it, so its lists are sentences.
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

// The values of Status.State.
const (
	stateUnchecked = "unchecked"
	stateWhole     = "whole"
	stateDamaged   = "damaged"
)

// An outcome is what is remembered of one check.
type outcome struct {
	at event.Time
	// end is where the trail ended, and sound counts the events that matched the ledger.
	end, sound             int64
	failures, acknowledged []event.VerifyFailure
	unchecked              []event.UncheckedMonth
}

func outcomeOf(r *verify.Report) outcome {
	return outcome{
		at:           event.At(time.Now()),
		end:          r.Head.End(),
		sound:        r.Sound,
		failures:     r.Failures(),
		acknowledged: r.Acknowledged(),
		unchecked:    r.Unchecked,
	}
}

// Status sums up the checks that have finished. It does not wait for one in progress.
func (c *Checker) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := Status{State: stateUnchecked, Problems: []string{}, Acknowledged: []string{}, Unchecked: []string{}}
	if c.fullPass != nil {
		s.add(*c.fullPass)
		s.State = stateWhole
		s.FullPassAt = new(c.fullPass.at)
		s.Acknowledged = wordEach(c.fullPass.acknowledged, words.AcknowledgedFailure)
		s.Unchecked = wordEach(c.fullPass.unchecked, words.UncheckedMonth)
	}
	for _, o := range c.sinceFullPass {
		if c.fullPass != nil {
			// The full pass has already counted the events before its end.
			o.sound = min(o.sound, o.end-c.fullPass.end)
		}
		s.add(o)
	}
	s.Problems = append(s.Problems, wordEach(c.tableFailures, words.Failure)...)
	if len(s.Problems) > 0 {
		s.State = stateDamaged
	}
	return s
}

func (s *Status) add(o outcome) {
	if s.CheckedAt == nil || o.at > *s.CheckedAt {
		s.CheckedAt = &o.at
	}
	s.Events += o.sound
	s.Problems = append(s.Problems, wordEach(o.failures, words.Failure)...)
}

// wordEach never returns nil, which JSON would show as null.
func wordEach[T any](facts []T, word func(T) string) []string {
	sentences := make([]string, len(facts))
	for i, fact := range facts {
		sentences[i] = word(fact)
	}
	return sentences
}

// rememberNew keeps the outcome of a check of new events.
func (c *Checker) rememberNew(o outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fullPass != nil && o.end <= c.fullPass.end {
		// The full pass has covered these events, and it knows what was acknowledged.
		o.end = c.fullPass.end
		o.failures = nil
	}
	last := len(c.sinceFullPass) - 1
	if last >= 0 && o.end == c.sinceFullPass[last].end {
		c.sinceFullPass[last].at = o.at // No event has arrived since the check before.
		return
	}
	c.sinceFullPass = append(c.sinceFullPass, o)
}

// rememberFullPass keeps the outcome of a full pass, and forgets the checks that it covers.
func (c *Checker) rememberFullPass(o outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fullPass = &o
	for len(c.sinceFullPass) > 0 && c.sinceFullPass[0].end <= o.end {
		c.sinceFullPass = c.sinceFullPass[1:]
	}
}
