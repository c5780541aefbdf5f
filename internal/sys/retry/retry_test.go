package retry

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

var errBusy = errors.New("busy")

func TestWhenDoTries(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		policy Policy
		// results are those of the first tries. Later tries fail.
		results []error
		want    []time.Duration
		wantErr error
	}{
		"until it succeeds":      {Every(s), []error{errBusy, errBusy, nil}, []time.Duration{0, s, 2 * s}, nil},
		"until a final error":    {Every(s), []error{errBusy, Final(errBusy)}, []time.Duration{0, s}, errBusy},
		"a final nil is success": {Every(s), []error{Final(nil)}, []time.Duration{0}, nil},
		"until the context ends": {Every(40 * s), nil, []time.Duration{0, 40 * s}, errBusy},
		"with growing pauses":    {Policy{First: s, Growth: 2, Longest: 3 * s, Tries: 5}, nil, []time.Duration{0, s, 3 * s, 6 * s, 9 * s}, errBusy},
		"as asked, within bounds": {
			Policy{First: 2 * s, LongestAsked: 10 * s, Tries: 4},
			[]error{After(s, errBusy), After(5*s, errBusy), After(time.Hour, errBusy), After(s, errBusy)},
			[]time.Duration{0, 2 * s, 7 * s, 17 * s}, errBusy,
		},
		"at once when woken": {Policy{First: s, Tries: 3, Wake: make(chan struct{})}, nil, []time.Duration{0, 0, s}, errBusy},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if c.policy.Wake != nil {
				// Time stands still for a test that waits on a channel from outside it.
				wake := make(chan struct{}, 1)
				Wake(wake)
				c.policy.Wake = wake
			}
			began := time.Now()
			var tried []time.Duration
			err := c.policy.Do(ctx, func() error {
				tried = append(tried, time.Since(began))
				if len(tried) > len(c.results) {
					return errBusy
				}
				return c.results[len(tried)-1]
			})
			if !errors.Is(err, c.wantErr) || !slices.Equal(tried, c.want) {
				t.Errorf("%s: tried at %v and returned %v, want %v and %v", name, tried, err, c.want, c.wantErr)
			}
		})
	}
}

func TestOnFailureHearsOfEachFailureThatIsRetried(t *testing.T) {
	var heard []int
	policy := Policy{Tries: 3, OnFailure: func(_ error, failures int) { heard = append(heard, failures) }}
	_ = policy.Do(t.Context(), func() error { return errBusy })
	if !slices.Equal(heard, []int{1, 2}) {
		t.Errorf("heard of failures %v", heard)
	}
}

func TestJitterOnlyShortensAPause(t *testing.T) {
	policy := Policy{First: 750 * time.Millisecond, Growth: 1.5, Longest: 30 * time.Second, Jitter: 2.0 / 3}
	for failures, full := range map[int]time.Duration{1: policy.First, 1 << 30: policy.Longest} {
		pauses := make([]time.Duration, 1000)
		for i := range pauses {
			pauses[i] = policy.Pause(failures, 0)
		}
		shortest, longest := slices.Min(pauses), slices.Max(pauses)
		if shortest < full/3 || shortest > full/2 || longest < full*5/6 || longest > full {
			t.Errorf("after %d failures, pauses run from %v to %v", failures, shortest, longest)
		}
	}
}
