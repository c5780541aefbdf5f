package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"cairn/internal/testkit/testenv"
)

func TestImportAuditd(t *testing.T) {
	lines := slices.Collect(bytes.Lines(testenv.RecordedLog(t)))
	EachStore(t, func(t *testing.T, s *Server) {
		s.Start()
		load := func(status int, files ...string) string {
			t.Helper()
			return s.Run(status, append([]string{"import", "auditd", "--host", "web-01"}, files...)...)
		}
		// Each cut falls inside an event.
		for name, part := range map[string][][]byte{"log.2": lines[:1003], "log.1": lines[1003:9001], "log": lines[9001:], "copy": lines[502:12004]} {
			s.Write(name, string(bytes.Join(part, nil)))
		}
		s.Write("interpreted", "----\ntype=USER_CMD msg=audit(12/25/26 16:56:25.148:51) : pid=195 uid=alice\n")
		Contains(t, load(2, "log", "interpreted"), "interpreted has no audit record", "ausearch -i", "Stored 0 events")
		Contains(t, load(0, "log", "copy", "log.2", "log.1", "./log"), "Stored 2936 events; 0 already there")

		s.Write("windows", "\uFEFF"+strings.ReplaceAll(string(bytes.Join(lines, nil)), "\n", "\r\n\r\n"))
		Contains(t, load(0, "windows"), "Stored 0 events; 2936 already there")
		load(0, "copy")

		s.Write("damaged", fmt.Sprintf("%sno record\nno record\n", lines[0]))
		Contains(t, load(0, "damaged"), "Stored 2 events; 1 already there")
		Contains(t, load(0, "damaged"), "Stored 0 events; 3 already there")
		Contains(t, s.Get("/api/events?q=type:unparsed"), "unparsed-line no record")
		Contains(t, s.Get("/api/events?q=contractor+actor:alice"), "added-user-account contractor")
		if got := GetJSON[map[string][]any](s, "/api/findings")["findings"]; len(got) > 0 {
			t.Errorf("the imports raised %v", got)
		}
		s.Run(0, "verify")
	})
}
