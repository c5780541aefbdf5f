package agent

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/auditd"
	"cairn/internal/testkit/trailtest"
)

// released returns a file of testdata/format-1. The agent of the first release read audit.log as
// the host h1, delivered nothing, and left spool.db with its last event unfinished. dedupe.txt
// has the key and the sum of each event that the same release's importer stored from that log.
func released(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "format-1", filepath.Clean(name)))
	must(t, err)
	return string(content)
}

func TestTheReleasesStateResumes(t *testing.T) {
	r := newRig(t)
	must(t, os.Mkdir(r.State, 0o700))
	r.write(filepath.Join(r.State, spoolFile), released(t, "spool.db"))
	r.log(released(t, "audit.log") + "type=PROCTITLE msg=audit(1767607200.009:9): proctitle=\"job\"\n")
	sent := 0
	r.answer(func(_ *http.Request, events []source.Event) int {
		sent += len(events)
		return 0
	})
	r.start().await("the unfinished event", func() bool { return slices.Contains(r.texts("syscall"), "job 1") }).stop()
	// The log has 13 events, and each agent says that it started and stopped.
	r.awaitFinding("")
	if sent != 17 || len(r.stored) != 17 {
		t.Errorf("%d events were sent and %d stored, want 17", sent, len(r.stored))
	}
}

func TestWhatTheReleaseSentIsADuplicate(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, spoolFile), []byte(released(t, "spool.db")), 0o600))
	s, err := openSpool(dir, "rwc")
	must(t, err)
	defer s.db.Close()
	spooled, _, err := s.after(0)
	must(t, err)
	var state readerState
	must(t, s.load(&state))

	var before, now []string
	encodeInto := func(elements *[]string) func(*auditd.Group) {
		return func(g *auditd.Group) {
			*elements = append(*elements, string(auditd.Encoder{Host: "h1"}.Append(nil, g)))
		}
	}
	for _, element := range spooled.elements {
		before = append(before, string(element))
	}
	state.Unfinished.Flush(encodeInto(&before))
	var assembler auditd.Assembler
	for line := range strings.Lines(released(t, "audit.log")) {
		assembler.Add([]byte(line), encodeInto(&now))
	}
	assembler.Flush(encodeInto(&now))
	if slices.Contains(before, now[0]) {
		t.Fatal("the decoder writes what the release did, so this proves nothing")
	}

	tr := trailtest.OnSQLite(t)
	tr.Send(before...)
	if got := tr.Send(now...); got.Stored != 0 || got.Duplicates != 12 {
		t.Errorf("got %+v", got)
	}
	if findings := tr.Findings(event.Open); len(findings) > 0 {
		t.Errorf("got %+v", findings)
	}
	var stored []string
	for _, e := range tr.Events("source:agents NOT type:agent_*") {
		stored = append(stored, fmt.Sprintf("%x %x\n", e.DedupeKey[:], e.DedupeSum[:]))
	}
	if got, want := strings.Join(stored, ""), released(t, "dedupe.txt"); got != want {
		t.Errorf("the dedupe values are\n%swant\n%s", got, want)
	}
}
