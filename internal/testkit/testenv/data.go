package testenv

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"cairn/internal/cli/demo/sample"
)

// Public returns the path of a file or folder of other projects' test data,
// kept in ../shared/data/public beside the checkout. That data is not ours to
// ship, so its absence skips the test even under CI=true.
func Public(t testing.TB, name string) string {
	t.Helper()
	root, _ := locate(t)
	path := filepath.Join(root, "..", "shared", "data", "public", name)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the optional test data %s is absent", path)
	} else if err != nil {
		t.Fatal(err)
	}
	return path
}

// RecordedEvents returns the lines of [sample.Events], without their newlines.
func RecordedEvents(t testing.TB) [][]byte {
	t.Helper()
	return bytes.Split(bytes.TrimSuffix(sample.Events(), []byte("\n")), []byte("\n"))
}

// RecordedLog returns the audit.log from which RecordedEvents were made.
func RecordedLog(t testing.TB) []byte {
	t.Helper()
	return sample.AuditLog()
}
