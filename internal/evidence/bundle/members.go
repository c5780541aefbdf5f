package bundle

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"cairn/internal/source/check"
)

// A flaw is what is wrong with a bundle. Any other error says nothing about it.
type flaw string

func (f flaw) Error() string { return string(f) }

func flawf(format string, args ...any) error { return flaw(fmt.Sprintf(format, args...)) }

// members are a bundle's files by name, however it was packed again.
type members map[string]func() (io.ReadCloser, error)

// membersOf reads the names in a zip, or in the folder that one was unpacked into.
func membersOf(file *os.File) (members, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return unzip(file, info.Size())
	}
	all, folder := members{}, os.DirFS(file.Name())
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return all.add(name, entry.Type(), func() (io.ReadCloser, error) { return folder.Open(name) })
	})
	return all.withoutTopFolder(), err
}

func unzip(r io.ReaderAt, size int64) (members, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, flawf("it is not a whole zip (%v); the download may have broken off", err)
	}
	all := members{}
	for _, f := range archive.File {
		// Some Windows tools write backslashes.
		name, mode := strings.ReplaceAll(f.Name, `\`, "/"), f.Mode()
		if strings.HasSuffix(name, "/") {
			mode = fs.ModeDir
		}
		if encrypted := f.Flags&1 != 0; encrypted || f.Method != zip.Store && f.Method != zip.Deflate {
			return nil, errors.New("the zip is encrypted, or packed in an unusual way; unpack it, and give the folder")
		}
		if err := all.add(strings.TrimPrefix(name, "./"), mode, f.Open); err != nil {
			return nil, err
		}
	}
	return all.withoutTopFolder(), nil
}

// add passes over folders, and what a file manager leaves behind.
func (all members) add(name string, mode fs.FileMode, open func() (io.ReadCloser, error)) error {
	switch base := path.Base(name); {
	case mode.IsDir(), strings.HasPrefix(base, "._"), base == ".DS_Store", base == "Thumbs.db", base == "desktop.ini":
	case !mode.IsRegular():
		return flawf("%q is not an ordinary file", check.Brief(name))
	case all[name] != nil:
		return flawf("%q is there twice, so two readers could see different things", check.Brief(name))
	default:
		all[name] = open
	}
	return nil
}

// withoutTopFolder takes away the folder that holds every member, if one does.
func (all members) withoutTopFolder() members {
	for name := range all {
		folder, found := strings.CutSuffix(name, "/"+manifestName)
		if !found {
			continue
		}
		inside := members{}
		for name, open := range all {
			rest, found := strings.CutPrefix(name, folder+"/")
			if !found {
				return all
			}
			inside[rest] = open
		}
		return inside
	}
	return all
}

// read unpacks no more than limit bytes and one, whatever the zip claims.
func (all members) read(name string, limit int64) ([]byte, error) {
	if all[name] == nil {
		return nil, flawf("%s is missing", name)
	}
	var content []byte
	r, err := all[name]()
	if err == nil {
		defer r.Close()
		content, err = io.ReadAll(io.LimitReader(r, limit+1))
	}
	switch _, unreadable := errors.AsType[*fs.PathError](err); {
	case unreadable:
		return nil, err
	case err != nil:
		return nil, flawf("%s does not unpack: %v", name, err)
	case int64(len(content)) > limit:
		return nil, flawf("%s has changed: it holds over %d bytes", name, limit)
	}
	return content, nil
}
