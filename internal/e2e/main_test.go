package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"cairn/internal/testkit/pgtest"
)

var binary string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

// buildAndRun gives the binary the race detector if the tests have it.
func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "cairn-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "cairn")
	info, _ := debug.ReadBuildInfo()
	race := fmt.Sprint("-race=", slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
	// Leaving out the debugger's tables makes linking faster. Stack traces do not need them.
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", race, "-o", binary, "cairn/cmd/cairn")
	out, err := build.CombinedOutput()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s%v\n", out, err)
		return 1
	}
	status := pgtest.Main(m)
	races, _ := filepath.Glob(binary + "-race.*")
	for _, file := range races {
		report, _ := os.ReadFile(file)
		fmt.Fprintf(os.Stderr, "%s", report)
		status = 1
	}
	return status
}

// raceOptions sends reports to files, since a process that is killed has no exit status to give.
func raceOptions() string { return "GORACE=atexit_sleep_ms=0 log_path=" + binary + "-race" }
