package pgtest

import (
	"os/exec"
	"strings"
	"testing"

	"cairn/internal/testkit/testenv"
)

// Psql runs a script as `psql URL < script` does, and fails the test at its first error.
func Psql(t testing.TB, url, script string) {
	t.Helper()
	program := testenv.Program(t, "psql", "postgresql-client")
	cmd := exec.CommandContext(t.Context(), program, "--no-psqlrc", "--set=ON_ERROR_STOP=1", url) //nolint:gosec // only psql, on a test's own server
	cmd.Stdin = strings.NewReader(script)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("psql: %v\n%s", err, out)
	}
}
