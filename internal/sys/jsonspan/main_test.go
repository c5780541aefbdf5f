package jsonspan

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/testenv"
)

// The properties see the same cases on every run, unless -rapid.seed says otherwise.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	os.Exit(pgtest.Main(m))
}

// suite returns JSONTestSuite by file name. A y_ file is JSON, an n_ file is not,
// and an i_ file is left to the parser.
func suite(t *testing.T) map[string][]byte {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testenv.Public(t, "jsontestsuite"), "[yni]_*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	docs := make(map[string][]byte)
	for _, path := range paths {
		if docs[filepath.Base(path)], err = os.ReadFile(filepath.Clean(path)); err != nil {
			t.Fatal(err)
		}
	}
	return docs
}

var (
	awkwardStrings = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "é", "🚀", "\uFFFD", `\n`, `\"`, `\\`, `\/`, "u0000", `\u0000`, `\u00e9`, `\ud83d`, `\uDE80`,
		"\xff", "\xfe", "\xc3", "\xed\xa0\xbd",
	}), 0, 4), func(parts []string) string { return `"` + strings.Join(parts, "") + `"` })

	numbers = rapid.StringMatching(`-?(0|[1-9]\d{0,20})(\.0{0,3}\d{1,3})?([eE][+-]?(\d{1,12}|1638\d|13107\d))?`)
	scalars = rapid.OneOf(awkwardStrings, numbers, rapid.SampledFrom([]string{"true", "false", "null"}))
	names   = rapid.OneOf(rapid.SampledFrom([]string{`"a"`, `"b"`, `"\u0061"`}), rapid.Just(`"a"`), awkwardStrings)
	spaces  = rapid.SampledFrom([]string{"", "", " ", "\r\n\t"})
)

// drawJSON writes text directly, because an encoder would never repeat a name or
// break a string.
func drawJSON(t *rapid.T, depth int) string {
	shape := rapid.IntRange(0, 3).Draw(t, "shape")
	if depth == 0 || shape == 3 {
		return scalars.Draw(t, "scalar")
	}
	items := make([]string, rapid.IntRange(0, 4).Draw(t, "length"))
	for i := range items {
		items[i] = spaces.Draw(t, "before") + drawJSON(t, depth-1) + spaces.Draw(t, "after")
		if shape < 2 {
			items[i] = names.Draw(t, "name") + ":" + items[i]
		}
	}
	if shape < 2 {
		return "{" + strings.Join(items, ",") + "}"
	}
	return "[" + strings.Join(items, ",") + "]"
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
