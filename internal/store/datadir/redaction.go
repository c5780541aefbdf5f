package datadir

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"cairn/internal/sys/files"
)

// RedactionKeyName is the file, beside the pin, with the key by which redacted events are
// recognised. It outlives the signing key. It has a line for each key, since a trail that
// takes over another's redactions takes that one's key too.
const RedactionKeyName = "redaction.key"

// RedactionKeySize is the length of such a key.
const RedactionKeySize = 32

func (p Pin) redactionKeyPath() string {
	return filepath.Join(filepath.Dir(string(p)), RedactionKeyName)
}

// RedactionKeys returns the keys beside the pin. There is none before the first redaction.
func (p Pin) RedactionKeys() (keys [][]byte, err error) {
	text, err := files.ReadText(p.redactionKeyPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, line := range strings.Fields(string(text)) {
		key, err := hex.DecodeString(line)
		if err != nil || len(key) != RedactionKeySize {
			return nil, fmt.Errorf("%s has a line that is not a key of %d hexadecimal digits; restore it, or move it away",
				p.redactionKeyPath(), 2*RedactionKeySize)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// AddRedactionKeys durably adds those of the keys that the file lacks.
func (p Pin) AddRedactionKeys(keys [][]byte) error {
	unlock, err := files.Lock(string(p))
	if err != nil {
		return err
	}
	defer unlock()
	kept, err := p.RedactionKeys()
	if err != nil {
		return err
	}
	var text []byte
	for _, key := range JoinKeys(kept, keys) {
		text = append(hex.AppendEncode(text, key), '\n')
	}
	if err := files.WriteAtomic(p.redactionKeyPath(), text); err != nil {
		return err
	}
	// After a redaction under sudo, the server's own account must still be able to read it.
	pin, err := os.Stat(string(p))
	if err != nil || os.Geteuid() != 0 {
		return nil // With no pin, there is no owner to follow.
	}
	owner := pin.Sys().(*syscall.Stat_t)
	return os.Chown(p.redactionKeyPath(), int(owner.Uid), int(owner.Gid))
}

// JoinKeys returns keys, and then those of more that are not among them.
func JoinKeys(keys, more [][]byte) [][]byte {
	keys = slices.Clone(keys)
	for _, key := range more {
		if !slices.ContainsFunc(keys, func(other []byte) bool { return bytes.Equal(key, other) }) {
			keys = append(keys, key)
		}
	}
	return keys
}
