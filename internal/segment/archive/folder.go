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
)

// A Folder is a Place on a file system. It is never created: its absence may mean that a
// disk is not mounted.
type Folder string

// unfinished starts the name of a file that is being written. Trino passes over it, and
// with its ending so does *.parquet.
const unfinished = "."

func (f Folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// reach does not wrap its error, which would pass for that of a missing file.
func (f Folder) reach() (fs.FileMode, error) {
	root, err := os.Stat(string(f))
	if err != nil {
		return 0, fmt.Errorf("the archive's folder: %s; create or mount it", err.Error())
	}
	return root.Mode().Perm(), nil
}

// Put gives what it makes the permissions of the folder, so that whoever may read that, such
// as Trino's group, may read the files.
func (f Folder) Put(_ context.Context, name string, content io.ReadSeeker, _ int64) error {
	mode, err := f.reach()
	if err != nil {
		return err
	}
	dir, base := filepath.Split(f.path(name))
	if err := os.MkdirAll(dir, mode); err != nil {
		return err
	}
	file, err := os.OpenFile(dir+unfinished+base+".partial", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode&0o666)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), dir+base); err != nil {
		return err
	}
	for name != "." && err == nil {
		name = path.Dir(name)
		err = f.sync(name)
	}
	return err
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
	if _, err := f.reach(); err != nil {
		return nil, err
	}
	file, err := os.Open(f.path(name))
	if err != nil {
		return nil, err
	}
	return &cancellable{ctx, file, offset}, nil
}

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
		_, err = f.reach()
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
