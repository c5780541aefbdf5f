package query

import (
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
)

// Each Raw has a needle of its own, so trying every set of needles as the bytes
// shows whether any event with these columns could match.
func TestMayMatchIsSoundAndTight(t *testing.T) {
	const needles = "uvwxyz"
	rapid.Check(t, func(t *rapid.T) {
		used := 0
		var draw func(depth int) Node
		draw = func(depth int) Node {
			switch shape := rapid.IntRange(0, 4).Draw(t, "shape"); {
			case depth > 0 && shape == 0:
				return And{draw(depth - 1), draw(depth - 1)}
			case depth > 0 && shape == 1:
				return Or{draw(depth - 1), draw(depth - 1)}
			case depth > 0 && shape == 2:
				return Not{draw(depth - 1)}
			case shape%2 == 1 && used < len(needles):
				used++
				return Raw{needles[used-1 : used]}
			}
			return Text{rapid.StringMatching(`[abc]`).Draw(t, "needle")}
		}
		q := &Query{Root: draw(4)}
		if q.NeedsBytes() != (used > 0) {
			t.Fatalf("%#v has %d terms about the bytes", q.Root, used)
		}
		e := &event.Event{Text: rapid.StringMatching(`a?b?c?`).Draw(t, "text")}
		possible := false
		for set := range 1 << used {
			var raw []byte
			for i := range used {
				if set>>i&1 == 1 {
					raw = append(raw, needles[i])
				}
			}
			possible = possible || q.Match(e, raw)
		}
		if q.MayMatch(e) != possible {
			t.Fatalf("%#v can match: %t", q.Root, possible)
		}
	})
}
