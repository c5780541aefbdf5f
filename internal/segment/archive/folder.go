package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// A Folder is a Place on a file system. It is never created: its absence may mean that a
// disk is not mounted.
type Folder string

// unfinished is how renameio starts the name of a file that is being written. Trino ignores
// such names. They end in random digits, so *.parquet does not match them either.
const unfinished = "."

func (f Folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// rootMode returns the folder's permissions, or fails if it is absent. It does not wrap its
// error, because a caller would take fs.ErrNotExist to mean that one file is missing.
func (f Folder) rootMode() (fs.FileMode, error) {
	root, err := os.Stat(string(f))
	if err != nil {
		return 0, fmt.Errorf("the archive's folder: %s; create or mount it", err.Error())
	}
	return root.Mode().Perm(), nil
}

// Put gives what it makes the permissions of the folder, so that whoever may read that, such
// as Trino's group, may read the files.
func (f Folder) Put(_ context.Context, name string, content io.ReadSeeker, _ int64) error {
	mode, err := f.rootMode()
	if err != nil {
		return err
	}
	target := f.path(name)
	dir := filepath.Dir(target)
	if err := os.MkdirAll(dir, mode); err != nil {
		return err
	}
	const notExecutable = 0o666
	file, err := renameio.NewPendingFile(target, renameio.WithTempDir(dir), renameio.WithPermissions(mode&notExecutable))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return f.syncParents(name)
}

// syncParents makes a new name survive a power cut. renameio syncs only the file's content, and
// each folder between the file and the archive's root may be new too.
func (f Folder) syncParents(name string) error {
	for name != "." {
		name = path.Dir(name)
		if err := f.sync(name); err != nil {
			return err
		}
	}
	return nil
}

func (f Folder) sync(name string) error {
	dir, err := os.Open(f.path(name))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Get implements Place.
func (f Folder) Get(ctx context.Context, name string, offset, _ int64) (io.ReadCloser, error) {
	if _, err := f.rootMode(); err != nil {
		return nil, err
	}
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	return &cancellable{ctx, file, offset}, nil
}

// A cancellable reads a file from an offset until its context ends.
type cancellable struct {
	ctx    context.Context
	file   *os.File
	offset int64
}

func (c *cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := c.file.ReadAt(p, c.offset)
	c.offset += int64(n)
	return n, err
}

func (c *cancellable) Close() error { return c.file.Close() }

// List implements Place.
func (f Folder) List(_ context.Context, prefix string) (names []string, err error) {
	dir, start := path.Split(prefix)
	entries, err := os.ReadDir(f.path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		_, err = f.rootMode()
	}
	for _, e := range entries {
		if strings.HasPrefix(strings.TrimPrefix(e.Name(), unfinished), start) {
			names = append(names, dir+e.Name())
		}
	}
	return names, err
}

// Remove implements Place.
func (f Folder) Remove(_ context.Context, name string) error {
	if err := os.Remove(f.path(name)); err != nil {
		return err
	}
	return f.sync(path.Dir(name))
}

// URL implements Place.
func (f Folder) URL(name string) string { return "file://" + f.path(name) }
