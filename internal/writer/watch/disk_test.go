package watch

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

const (
	gib   = 1 << 30
	epoch = event.Time(1767225600e6)
)

// A change is a step of the finding, and the hour in which it came.
type change struct {
	what string
	hour int
}

// live reads a disk of 1,000 GiB four times an hour. free is in GiB.
func live(days int, free func(hours float64) float64) (changes []change, last string) {
	state := check.Memory{}
	for at := time.Duration(0); at < time.Duration(days)*config.Day; at += 15 * minute {
		r, _ := CheckDisk(state, "", epoch.Add(at), Space{int64(max(free(at.Hours()), 0) * gib), 1000 * gib})
		switch h := int(at.Hours()); {
		case words.Finding(r.Fact) == last:
		case r.Over:
			changes = append(changes, change{"resolved", h})
		case last == "":
			changes = append(changes, change{"opened", h})
		case r.Worse:
			changes = append(changes, change{"worse", h})
		default:
			changes = append(changes, change{"reworded", h})
		}
		last = words.Finding(r.Fact)
	}
	return changes, last
}

func after(hours, at, value float64) float64 {
	if hours >= at {
		return value
	}
	return 0
}

func TestLowDisk(t *testing.T) {
	night := func(h float64) float64 { return float64(int(h) % 24) }
	for name, c := range map[string]struct {
		free func(hours float64) float64
		want []change
	}{
		"full but still":          {func(float64) float64 { return 2 }, nil},
		"slow growth":             {func(h float64) float64 { return 500 - h/24 }, nil},
		"one large import":        {func(h float64) float64 { return 500 - after(h, 100, 450) }, nil},
		"an import at the start":  {func(h float64) float64 { return 500 - after(h, 0.5, 450) }, nil},
		"a backup each night":     {func(h float64) float64 { return 100 - after(night(h), 2, 60) + after(night(h), 4, 60) }, nil},
		"almost nothing left":     {func(float64) float64 { return 0.5 }, []change{{"opened", 0}}},
		"full on day 20":          {func(h float64) float64 { return 200 - h*10/24 }, []change{{"opened", 6 * 24}, {"worse", 17 * 24}}},
		"a flood":                 {func(h float64) float64 { return 200 - after(h, 100, (h-100)*10) }, []change{{"opened", 103}}},
		"cleaned up on day 10":    {func(h float64) float64 { return 200 - h*10/24 + after(h, 240, 700) }, []change{{"opened", 6 * 24}, {"resolved", 11 * 24}}},
		"nearly full every night": {func(h float64) float64 { return 50 - after(night(h), 23, 49.5) }, []change{{"opened", 23}}},
	} {
		if got, _ := live(30, c.free); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
	const want = "had 140 GiB free of 1000 GiB. It is losing 10 GiB a day, and so would be full in 13 days 23 hours."
	if _, said := live(7, func(h float64) float64 { return 200 - h*10/24 }); !strings.HasSuffix(said, want) {
		t.Error(said)
	}
}

func TestNoiseAtTheThresholdDoesNotFlap(t *testing.T) {
	for seed := range uint64(5) {
		noise := rand.New(rand.NewPCG(seed, 0))
		changes, _ := live(14, func(h float64) float64 { return 200 - h*10/24 + 2*noise.Float64() })
		if len(changes) != 1 || changes[0].what != "opened" {
			t.Errorf("seed %d: %v", seed, changes)
		}
	}
}

func TestEachInstanceHasItsOwnDisk(t *testing.T) {
	state := check.Memory{}
	low, roomy := Space{gib / 2, 100 * gib}, Space{100 * gib, 200 * gib}
	for i, step := range []struct {
		host  string
		at    time.Duration
		space Space
		over  bool
	}{
		{"a", 0, low, false}, {"b", 0, roomy, false},
		{"a", minute, roomy, true},                                          // enlarged
		{"a", -config.Day, low, false},                                      // the clock went back
		{"b", config.Day, roomy, false}, {"b", 3 * config.Day, roomy, true}, // a is gone
	} {
		if r, _ := CheckDisk(state, step.host, epoch.Add(step.at), step.space); r.Over != step.over || !r.Over && !strings.Contains(words.Finding(r.Fact), " on a ") {
			t.Errorf("step %d: %+v", i, r)
		}
	}
}
