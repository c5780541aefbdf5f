package importer_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"cairn/internal/config"
	"cairn/internal/intake/importer"
	"cairn/internal/source"
	"cairn/internal/source/plainjson"
	"cairn/internal/testkit/trailtest"
)

// jsonImporter returns a function that imports one file into a trail, and gives all that is said.
func jsonImporter(t *testing.T) func(zone, content string) string {
	tr := trailtest.Open(t, trailtest.Backends[0].New(t))
	t.Chdir(t.TempDir())
	return func(zone, content string) string {
		trailtest.Must(t, os.WriteFile("f", []byte(content), 0o600))
		s := config.Source{Name: "app"}
		s.TimeZone = zone
		kind, err := plainjson.New(s)
		trailtest.Must(t, err)
		var said strings.Builder
		summary, err := importer.Run(t.Context(), importer.Options{
			Target: importer.Trail{Writer: tr.Writer}, Source: "app", Checker: kind.Checker(), MaxRecord: 100 << 10,
			Skipped: func(why string) { fmt.Fprintln(&said, why) },
		}, func(im *importer.Import) error {
			return im.JSON(kind.(source.RecordReader), []string{"f"}, func(where string, cause *source.TimeError) { fmt.Fprintln(&said, where, cause) })
		})
		return fmt.Sprintf("%s%d new, %d old, %v", &said, summary.Stored, summary.Duplicates, err)
	}
}

func TestAFileWithNoIDsAddsOnlyWhatIsNew(t *testing.T) {
	load := jsonImporter(t)
	const line = `{"msg":"again"}` + "\n"
	clean := strings.Repeat(line, 1500)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, step := range [][2]string{
		{clean[:1200*len(line)], "1200 new, 0 old"},
		{clean, "300 new, 1200 old"},
		{"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"), "0 new, 1500 old"},
		{utf16, "0 new, 1500 old"},
		{"[" + strings.Repeat("\n  {\n    \"msg\": \"again\"\n  },", 1499) + line + "]", "0 new, 1500 old"},
		{`{"msg":"` + strings.Repeat("x", 70<<10) + "\"}\n" + clean, "1501 new, 0 old"},
	} {
		if got := load("", step[0]); got != step[1]+", <nil>" {
			t.Errorf("%.30q: got %s, want %s", step[0], got, step[1])
		}
	}
}

func TestFaultsInJSONFilesAreNamed(t *testing.T) {
	load := jsonImporter(t)
	const local = "{\"n\":4}\n{\"time\":\"2026-01-05 10:00:00\"}"
	for _, c := range [][3]string{
		{"", "{\"n\":1}\n{\"cut\":\n{}\nwords\nwords", "f:2: the JSON ends early|f:4-5: not JSON|2 new"},
		{"", `{"a":"` + strings.Repeat("x", 1<<20) + "\"}\n{\"n\":2}", "f:1: it is over the limit of 100 KiB|1 new"},
		{"", `{"time":"01/02/2026 10:00"}`, `f:1 the time "01/02/2026 10:00" is neither|1 new`},
		{"", local, `1 new|f:2: the time "2026-01-05 10:00:00" is ambiguous|time_zone`},
		{"Europe/Lisbon", local, "1 new, 1 old, <nil>"},
	} {
		got := load(c[0], c[1])
		for want := range strings.SplitSeq(c[2], "|") {
			if !strings.Contains(got, want) {
				t.Errorf("%.30q: %q is not in %s", c[1], want, got)
			}
		}
	}
}
