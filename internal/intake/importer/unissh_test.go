package importer_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/intake/importer"
	"cairn/internal/source/unissh"
)

func uniSSHExport(entries int) string {
	u := &sample.UniSSH{}
	for range entries {
		u.Record("login", "bob")
	}
	return string(u.Export())
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

// checkExport returns all that an offline check of one file says.
func checkExport(t *testing.T, name, content string) string {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(filepath.Clean(name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	offline := &importer.Offline{}
	summary, err := importer.Run(t.Context(), importer.Options{
		Target: offline, Checker: unissh.Checker{Quote: true}, MaxRecord: 1 << 20, Skipped: func(why string) { fmt.Fprintln(&said, why) },
	}, func(im *importer.Import) error { return im.UniSSH("", []string{name}) })
	offline.Outcome("").Print(&said)
	return fmt.Sprintf("%s%d read, %v", &said, summary.Stored, err)
}

func TestExportsAsPeopleSaveThem(t *testing.T) {
	clean := uniSSHExport(2500)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"unissh-audit-1-2500.jsonl": clean,
		"windows":                   "\xEF\xBB\xBF" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"),
		"floats":                    strings.ReplaceAll(clean, `,"server_seq"`, `.0,"server_seq"`),
		"powershell":                utf16,
		"unended":                   " \n" + strings.TrimSpace(clean),
		"long line":                 strings.Replace(clean, `"seq":9,`, `"seq":9,`+strings.Repeat(" ", 600<<10), 1),
		"packed.JSONL.GZ":           gzipped(clean),
	} {
		if got := checkExport(t, name, content); got != "proven from seq 1 to 2500\n2500 read, <nil>" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestABadLineIsNamedAndTheRestIsKept(t *testing.T) {
	clean := uniSSHExport(20)
	for name, c := range map[string]struct{ content, want string }{
		"cut":                         {clean[:len(clean)-9], "cut:20: the JSON ends early"},
		"indented":                    {"[\n" + clean, "indented is indented JSON"},
		"junk":                        {"\n{}\n" + clean, "junk:2: not a UniSSH entry: it has no seq that is a whole number from 1 up\nproven from seq 1 to 20\n20 read"},
		"huge":                        {strings.Repeat("x", 3<<20) + "\n" + clean, "huge:1: it is over the limit of 1.0 MiB; raise limits.body in the configuration\nproven from seq 1 to 20"},
		"cut.gz":                      {strings.TrimSuffix(gzipped(clean), "\x00\x00"), "20 read, cut.gz:21: unexpected EOF"},
		"unissh-audit-1-25 (1).jsonl": {clean, "it ends at seq 20, but its name says 25"},
		"unissh-audit-1-20.jsonl":     {strings.SplitN(clean, "\n", 3)[2], "it starts at seq 3, but its name says 1"},
	} {
		if got := checkExport(t, name, c.content); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
