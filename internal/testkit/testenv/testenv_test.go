package testenv

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// spy ends its goroutine as a real test would, but keeps the verdict.
type spy struct {
	testing.TB
	verdict string
}

func (s *spy) Skipf(format string, args ...any) {
	s.verdict = "skip: " + fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func (s *spy) Fatalf(format string, args ...any) {
	s.verdict = "fail: " + fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func verdict(t *testing.T, test func(testing.TB)) string {
	s := &spy{TB: t}
	var wg sync.WaitGroup
	wg.Go(func() { test(s) })
	wg.Wait()
	return s.verdict
}

func TestMissing(t *testing.T) {
	log := filepath.Join(t.TempDir(), "skips")
	t.Setenv(skipLogEnv, log)
	t.Chdir(t.TempDir())
	for ci, want := range map[string]string{"": "skip: ", "true": "fail: "} {
		t.Setenv("CI", ci)
		got := verdict(t, func(t testing.TB) { Missing(t, "slapd") })
		if !strings.HasPrefix(got, want) || !strings.Contains(got, "slapd") {
			t.Errorf("CI=%s: %q", ci, got)
		}
	}
	if got, err := os.ReadFile(log); err != nil || string(got) != "internal/testkit/testenv slapd\n" {
		t.Errorf("skip log %q, %v", got, err)
	}
}

func TestAbsentPublicDataSkipsEvenUnderCI(t *testing.T) {
	t.Setenv("CI", "true")
	got := verdict(t, func(t testing.TB) { Public(t, "no-such-folder") })
	if !strings.HasPrefix(got, "skip: ") {
		t.Errorf("got %q", got)
	}
}

func TestRecorded(t *testing.T) {
	events := RecordedEvents(t)
	if len(events) != 2936 {
		t.Errorf("%d events", len(events))
	}
	for i, e := range events {
		if !json.Valid(e) {
			t.Fatalf("line %d is not JSON", i+1)
		}
	}
	if !bytes.Contains(RecordedLog(t), []byte("type=EXECVE msg=audit(")) {
		t.Error("the log holds no command")
	}
}
