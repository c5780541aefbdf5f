package config

import (
	"fmt"
	"path/filepath"
	"strings"

	"cairn/internal/sys/files"
)

// A Place is a table or a key of the file, for errors that name the line at fault.
type Place struct {
	file  string
	lines files.Lines
	// path is dotted, with a number for each table of an array: source.2.kind.
	path string
	// subject starts each message: source "vault".
	subject string
}

// At returns the place of a key or a numbered table within p. If the file does not
// have it, errors name the line of p.
func (p Place) At(key any) Place {
	p.path = strings.TrimPrefix(fmt.Sprint(p.path, ".", key), ".")
	return p
}

func (p Place) written() bool { return p.lines[p.path] > 0 }

func (p Place) about(what, name string) Place {
	p.subject += fmt.Sprintf("%s %q: ", what, name)
	return p
}

// Errorf returns an error that says which file, line and table it is about.
func (p Place) Errorf(format string, args ...any) error {
	where := ""
	if line := p.lines.Nearest(p.path); line > 0 {
		where = fmt.Sprintf("%s:%d: ", p.file, line)
	} else if p.file != "" {
		where = p.file + ": "
	}
	return fmt.Errorf("%s%s%w", where, p.subject, fmt.Errorf(format, args...))
}

// Path resolves a path in the file, where a relative one starts at the file's folder.
func (p Place) Path(written string) string {
	if filepath.IsAbs(written) {
		return written
	}
	return filepath.Join(filepath.Dir(p.file), written)
}
