// Package testenv gives tests their data, and one way to say that a program
// they need is not installed. Only tests import it.
package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// skipLogEnv names the file from which scripts/test prints its closing list of
// skipped suites; go test shows skips only among all the noise of -v.
const skipLogEnv = "TESTENV_SKIP_LOG"

// Missing skips the test for want of a program, naming the Debian package that
// has it. Under CI=true it fails instead, so that no suite drops out unseen.
func Missing(t testing.TB, debianPackage string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("needs the Debian package %s, and under CI=true a skip is a failure; install it", debianPackage)
	}
	if path := os.Getenv(skipLogEnv); path != "" {
		_, suite := locate(t)
		if err := appendLine(path, filepath.ToSlash(suite)+" "+debianPackage); err != nil {
			t.Fatalf("recording the skip: %v", err)
		}
	}
	t.Skipf("install the Debian package %s to run this test", debianPackage)
}

func appendLine(path, line string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = fmt.Fprintln(f, line)
	return err
}
