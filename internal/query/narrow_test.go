package query

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
)

func TestNarrow(t *testing.T) {
	for q, want := range map[string]string{
		"":                         "",
		"a OR NOT b":               "a OR NOT b",
		"raw:x":                    "",
		"a json.x:y b":             "a b",
		"a NOT raw:x":              "a",
		"a OR raw:x":               "",
		"a raw:x OR b raw:y":       "a OR b",
		"NOT (a raw:x)":            "",
		"NOT (a OR raw:x)":         "NOT a",
		"NOT (a NOT (b raw:x))":    "NOT (a NOT b)",
		"NOT (a NOT (b OR raw:x))": "",
	} {
		if got := mustParse(t, q).Narrow(); !reflect.DeepEqual(got, mustParse(t, want).Root) {
			t.Errorf("%q narrows to %#v, want %q", q, got, want)
		}
	}
}

// Each Raw has a needle of its own, so trying every set of needles as the bytes
// shows whether any event with these columns could match.
func TestNarrowIsSoundAndTight(t *testing.T) {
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
		narrow := &Query{Root: q.Narrow()}
		if narrow.NeedsBytes() || q.NeedsBytes() != (used > 0) || used == 0 && !reflect.DeepEqual(narrow, q) {
			t.Fatalf("%#v narrows to %#v", q.Root, narrow.Root)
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
		if narrow.Match(e, nil) != possible || q.MayMatch(e) != possible {
			t.Fatalf("%#v narrows to %#v, but a match is possible: %t", q.Root, narrow.Root, possible)
		}
	})
}
