package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestADryRunPrintsColumnsAndNeedsNoTrail(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	for name, content := range map[string]string{
		"cairn.toml": "[[source]]\nname = \"app\"\nkind = \"json\"\nsecret_env = \"UNSET\"\nrecords = \"data.rows\"\n" +
			"[source.outcomes]\nfailure = [\"BLOCK\"]\n",
		"good.json":  `{"data":{"rows":[{"eventTime":"2026-01-05T10:00:00Z","actor":"pat","result":"block","msg":"a\u001b[2Jb"}]}}`,
		"local.json": `{"time":"2026-01-05 10:00:00"} {"msg":"after"}`,
	} {
		must(t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	}
	before := s.files()
	line := []string{"import", "json", "--config", "cairn.toml", "--source", "app", "--dry-run"}

	stdout, stderr := s.run(0, append(line, "--json", "good.json")...)
	const want = `{"actor":"pat","auid":"","exe":"","id":"","ip":"","occurred_at":"2026-01-05T10:00:00.000000Z","outcome":"failure",` +
		`"sender":"app","session":"","source":"app","target":"","text":"a\u001b[2Jb","type":"","uid":""}` + "\n"
	if stdout != want || !strings.Contains(stderr, "1 with a time, 0 with a type, 1 with an actor") {
		t.Errorf("got %s%s", stdout, stderr)
	}
	stdout, _ = s.run(0, append(line, "good.json")...)
	if !strings.Contains(stdout, "actor    pat\n") || strings.Contains(stdout, "\x1b") {
		t.Errorf("got %q", stdout)
	}
	stdout, stderr = s.run(1, append(line, "local.json")...)
	if !strings.Contains(stdout, "no time zone") || !strings.Contains(stdout, "after") || !strings.Contains(stderr, "time_zone") {
		t.Errorf("got %s%s", stdout, stderr)
	}
	if after := s.files(); !slices.Equal(before, after) {
		t.Errorf("it turned %q into %q", before, after)
	}
}
