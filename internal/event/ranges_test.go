package event_test

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/words"
)

func drawSet(t *rapid.T) (r event.Ranges, model map[int64]bool) {
	model = map[int64]bool{}
	for range rapid.IntRange(0, 20).Draw(t, "steps") {
		n, more := rapid.Int64Range(0, 40).Draw(t, "n"), rapid.Int64Range(-2, 5).Draw(t, "more")
		if more < 0 {
			r.Set(n, false)
			delete(model, n)
		}
		r.Add(n, n+more)
		for i := n; i <= n+more; i++ {
			model[i] = true
		}
	}
	return r, model
}

func TestRangesAreASet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, model := drawSet(t)
		b, _ := drawSet(t)
		if want := slices.Sorted(maps.Keys(model)); !slices.Equal(slices.Collect(a.Members), want) || a.Count() != int64(len(want)) {
			t.Fatalf("got %v, want %v", a, want)
		}
		if runs := len(a.Holes()) + 1; len(a) > 0 && len(a) != runs {
			t.Fatalf("runs touch in %#v", a)
		}
		first, last := a.Bounds()
		for n := range int64(50) {
			if a.Has(n) != model[n] || a.Minus(b).Has(n) != (model[n] && !b.Has(n)) || a.Holes().Has(n) != (first < n && n < last && !model[n]) {
				t.Fatalf("wrong about %d in %v and %v", n, a, b)
			}
		}
	})
}

func TestManyRangesStillNameTheLast(t *testing.T) {
	var r event.Ranges
	for n := range int64(1000) {
		r.Add(n*10, n*10+n%2)
	}
	want := "0, 10 to 11, 20, 30 to 31, 40, 50 to 51, 60, 70 to 71, 991 more ranges, 9990 to 9991"
	if e := r.Extent(); words.Ranges(r) != want || e.Count != 1500 || len(e.Ranges) != event.MaxListed {
		t.Errorf("got %q and %d in %d ranges", words.Ranges(r), e.Count, len(e.Ranges))
	}
}
