package logfile

import (
	"os"
	"testing"
)

// TestMain moves the tests back to the default temporary folder, since CI points TMPDIR
// at memory. A disk reuses inodes and memory does not, and a follower must cope with reuse.
func TestMain(m *testing.M) {
	if err := os.Unsetenv("TMPDIR"); err != nil {
		panic(err)
	}
	m.Run()
}
