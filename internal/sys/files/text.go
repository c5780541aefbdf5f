// Package files reads the files that people edit, and writes those that must
// survive a crash.
package files

import (
	"fmt"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText returns a text file as UTF-8 without a byte-order mark. Notepad
// writes such a mark, and PowerShell's ">" writes UTF-16.
func ReadText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", path, err)
	}
	return text, nil
}
