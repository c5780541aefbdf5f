package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"cairn/internal/ledger"
	"cairn/internal/sys/files"
)

// A Pin is the path of the file that holds the newest checkpoint. It is what
// notices a database that went back in time. Processes may share one.
type Pin string

// Read returns the pinned checkpoint, or the zero one if there is no pin. The
// file is as trusted as the key beside it, so its signature is not checked; it
// may be an earlier key's.
func (p Pin) Read() (ledger.Checkpoint, error) {
	c, err := ReadCheckpoint(string(p))
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	return c, err
}

// Raise pins c durably, unless the pin already reaches as far.
func (p Pin) Raise(c ledger.Checkpoint) error {
	unlock, err := files.Lock(string(p))
	if err != nil {
		return err
	}
	defer unlock()
	pinned, err := p.Read()
	if err != nil || pinned.End() >= c.End() {
		return err
	}
	return files.WriteAtomic(string(p), []byte(c.Note))
}

// ReadCheckpoint loads a checkpoint that may have been through an editor or a
// mail client. It does not check the signature.
func ReadCheckpoint(path string) (ledger.Checkpoint, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return ledger.Checkpoint{}, err
	}
	var body, signatures strings.Builder
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "— "):
			signatures.WriteString(line + "\n")
		case line != "":
			body.WriteString(line + "\n")
		}
	}
	c, err := ledger.ParseCheckpoint(body.String() + "\n" + signatures.String())
	if err != nil {
		return c, fmt.Errorf("%s: %w; it should hold what GET /api/checkpoint returns", path, err)
	}
	return c, nil
}

// indexedPath is a file beside the pin. It says that the trail's rows have been indexed,
// which the database cannot be trusted to remember.
func (p Pin) indexedPath() string { return string(p) + ".indexed" }

// Indexed reports whether MarkIndexed has been called for this pin.
func (p Pin) Indexed() (bool, error) {
	_, err := os.Stat(p.indexedPath())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// MarkIndexed records durably that the trail's rows have been indexed.
func (p Pin) MarkIndexed() error {
	return files.WriteAtomic(p.indexedPath(), []byte("This trail's rows are indexed, so Cairn will not adopt them unasked. Keep this file with the pin.\n"))
}
