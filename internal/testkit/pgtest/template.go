package pgtest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// templateVariable names a folder in which the packages of one test run share a
// cluster's first files. Copying them costs about a tenth of running initdb.
// scripts/test makes the folder, and removes it afterwards.
const templateVariable = "PGTEST_TEMPLATE_DIR"

// createData fills the folder with the files of a new cluster.
func (f *folder) createData() error {
	sharedDir := os.Getenv(templateVariable)
	if sharedDir == "" {
		return f.initdb()
	}
	template := filepath.Join(sharedDir, "data")
	if _, err := os.Stat(template); err == nil {
		return copyFolder(template, f.dataDir())
	}
	if err := f.initdb(); err != nil {
		return err
	}
	return saveTemplate(f.dataDir(), template)
}

func (f *folder) initdb() error {
	return f.run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
}

// saveTemplate copies data under another name and then renames it, so that no
// process sees half a template. If several processes do this at once, the first wins.
func saveTemplate(data, template string) error {
	staging, err := os.MkdirTemp(filepath.Dir(template), "staging-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)

	staged := filepath.Join(staging, "data")
	if err := copyFolder(data, staged); err != nil {
		return err
	}
	err = os.Rename(staged, template)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// copyFolder keeps owners and modes, which PostgreSQL checks and os.CopyFS would lose.
func copyFolder(from, to string) error {
	out, err := exec.Command("cp", "-Rp", from, to).CombinedOutput() //nolint:gosec // both are the tests' own folders
	if err != nil {
		return fmt.Errorf("copying %s: %w\n%s", from, err, out)
	}
	return nil
}
