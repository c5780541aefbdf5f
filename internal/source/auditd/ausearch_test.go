package auditd

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cairn/internal/testkit/testenv"
)

func findAusearch(t *testing.T) string {
	t.Helper()
	found, _ := exec.LookPath("ausearch")
	program := cmp.Or(found, "/usr/sbin/ausearch")
	if _, err := os.Stat(program); err != nil {
		testenv.Missing(t, "auditd")
	}
	return program
}

func ausearch(t *testing.T, log string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "audit.log")
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), findAusearch(t), append([]string{"--input", path}, args...)...)
	cmd.Env = []string{"TZ=UTC", "LC_ALL=C"}
	out, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 { // 1 is no match.
		t.Fatal(err)
	}
	return string(out)
}

var (
	stampInRecord = regexp.MustCompile(`(?m)^(?:node=\S+ )?type=\S+ msg=audit\((\d+\.\d+:\d+)\)`)
	argumentName  = regexp.MustCompile(` a\d+=`)
	wholeCommand  = regexp.MustCompile(`(?m)^type=EXECVE msg=audit\((.*?)\) : argc=\d+( a0=.*) $`)
)

func stampsIn(output string) map[string]bool {
	stamps := map[string]bool{}
	for _, m := range stampInRecord.FindAllStringSubmatch(output, -1) {
		stamps[m[1]] = true
	}
	return stamps
}

// agree compares id by id, since ausearch leaves out a few events and splits
// others. It returns how many ids and commands were compared.
func agree(t *testing.T, log string) (ids, commands int) {
	t.Helper()
	ours, auids, shown := map[string]decoded{}, map[string]bool{}, map[string]decoded{}
	for _, e := range decodeAll(t, Encoder{Host: "h"}, log) {
		if _, twice := ours[e.ID]; twice {
			t.Errorf("%s is split", e.ID)
		}
		ours[e.ID], auids[e.AUID] = e, true
		shown[e.OccurredAt.Std().UTC().Format("01/02/06 15:04:05.000:")+e.at("event.sequence")] = e
	}
	theirs := stampsIn(ausearch(t, log, "--raw"))
	for id := range theirs {
		if _, ok := ours[id]; !ok {
			t.Errorf("%s is missing", id)
		}
	}
	for auid := range auids {
		if auid == "" || auid == unset {
			continue
		}
		matched := stampsIn(ausearch(t, log, "--raw", "--loginuid", auid))
		for id := range theirs {
			// ausearch also passes a record that has no auid at all.
			if got := ours[id].AUID; got != "" && matched[id] != (got == auid) {
				t.Errorf("%s has auid %s; does ausearch give it %s? %t", id, got, auid, matched[id])
			}
		}
	}
	for _, m := range wholeCommand.FindAllStringSubmatch(ausearch(t, log, "--interpret", "--escape", "raw"), -1) {
		e := shown[m[1]]
		if want := argumentName.ReplaceAllString(m[2], " ")[1:]; strings.Count(e.at("raw"), "type=EXECVE") == 1 {
			commands++
			if e.Text != strings.ToValidUTF8(want, "\uFFFD") {
				t.Errorf("%s is %.200q, want %.200q", e.ID, e.Text, want)
			}
		}
	}
	return len(theirs), commands
}

func TestAusearchAgreesOnTheRecordedLog(t *testing.T) {
	if ids, commands := agree(t, string(testenv.RecordedLog(t))); ids < 2930 || commands < 2700 {
		t.Errorf("compared only %d ids and %d commands", ids, commands)
	}
}

func TestAusearchAgreesOnPublicLogs(t *testing.T) {
	findAusearch(t)
	for folder, pattern := range map[string]string{"auditd-go-libaudit": "*/*.log", "auditd-audito-maldito": "0*.txt", "plaso": "audit*.log"} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Public(t, folder), pattern))
		compared := 0
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				log, err := os.ReadFile(filepath.Clean(path))
				if err != nil {
					t.Fatal(err)
				}
				ids, _ := agree(t, string(log))
				compared += ids
			})
		}
		if compared == 0 {
			t.Errorf("nothing in %s was compared", folder)
		}
	}
}

func TestAusearchOutputIsNoConflictWithTheLog(t *testing.T) {
	log, content := string(testenv.RecordedLog(t)), map[string]string{}
	for _, e := range decodeAll(t, Encoder{}, log) {
		content[e.Identity] = string(e.Content)
	}
	for _, format := range []string{"default", "raw"} {
		events := decodeAll(t, Encoder{}, ausearch(t, log, "--format", format))
		for _, e := range events {
			if want, ok := content[e.Identity]; !ok || string(e.Content) != want {
				t.Fatalf("%s: got %q, want %q", format, e.Content, want)
			}
		}
		if len(events) < 2930 {
			t.Errorf("%s: only %d events", format, len(events))
		}
	}
}
