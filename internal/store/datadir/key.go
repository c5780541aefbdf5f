// Package datadir keeps the two things that must live outside the database: the
// signing key and the pin.
package datadir

import (
	"errors"
	"fmt"
	"io/fs"

	"cairn/internal/ledger"
	"cairn/internal/sys/files"
)

// The names of the files in a data directory.
const (
	KeyName      = "ledger.key"
	PinName      = "ledger.pin"
	DatabaseName = "cairn.db"
)

// ReadKey loads the signing key. If there is none, the error is fs.ErrNotExist.
func ReadKey(path string) (*ledger.Key, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	key, err := ledger.ParseKey(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// CreateKey writes a new key for the named trail, or for a new trail if the name
// is empty. It never overwrites: if the file exists, it returns that key.
func CreateKey(path, trail string) (*ledger.Key, error) {
	unlock, err := files.Lock(path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if key, err := ReadKey(path); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	private, err := ledger.GenerateKey(trail)
	if err != nil {
		return nil, err
	}
	if err := files.WriteAtomic(path, []byte(private+"\n")); err != nil {
		return nil, err
	}
	return ledger.ParseKey(private)
}
