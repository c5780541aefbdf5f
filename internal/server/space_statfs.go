//go:build linux || darwin || freebsd

package server

import (
	"errors"

	"golang.org/x/sys/unix"

	"cairn/internal/writer/watch"
)

// spaceAt leaves out the blocks that only root may use.
func spaceAt(path string) (watch.Space, error) {
	var fs unix.Statfs_t
	if err := unix.Statfs(path, &fs); err != nil {
		return watch.Space{}, err
	} else if fs.Blocks == 0 {
		return watch.Space{}, errors.ErrUnsupported
	}
	block := int64(fs.Bsize) //nolint:unconvert // its type differs between systems
	return watch.Space{Free: int64(fs.Bavail) * block, Size: int64(fs.Blocks) * block}, nil
}
