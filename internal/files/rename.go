package files

import (
	"os"
	"path/filepath"
)

// Rename moves a file within its folder, so that the new name survives a power cut.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncDir(filepath.Dir(to))
}
