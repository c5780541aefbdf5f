package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// stdin is the path that means standard input.
const stdin = "-"

// Exist fails unless every path exists, so that a misspelt one stops an
// import before it starts.
func Exist(paths []string) error {
	var absent []error
	for _, path := range paths {
		if path != stdin {
			_, err := os.Stat(path)
			absent = append(absent, err)
		}
	}
	return errors.Join(absent...)
}

// open reads a file's exact bytes, or those inside it if its name ends in .gz.
func open(path string) (io.ReadCloser, error) {
	if path == stdin {
		return io.NopCloser(os.Stdin), nil
	}
	file, err := os.Open(path)
	if err != nil || !strings.HasSuffix(strings.ToLower(path), ".gz") {
		return file, err
	}
	inside, err := gzip.NewReader(file)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{inside, file}, nil
}

// asText undoes a byte-order mark, and with it the UTF-16 that PowerShell's ">"
// writes. Without a mark, every byte passes.
func asText(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// tooLong is the cause for skipping a record over MaxRecord.
func (im *Import) tooLong() error {
	return fmt.Errorf("it is over the limit of %s; raise limits.body in the configuration", humanize.IBytes(uint64(im.MaxRecord)))
}

// Lines calls visit with each line of a text file that is not blank, without its
// ending. The line lasts only for the call. One that is too long is skipped.
func (im *Import) Lines(path string, visit func(number int, line []byte) error) error {
	file, err := open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(asText(file), 256<<10)
	var line []byte
	for number := 1; ; number++ {
		line, err = readLine(reader, line[:0], im.MaxRecord)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("%s:%d: %w", path, number, err)
		case int64(len(line)) > im.MaxRecord:
			im.Skip(fmt.Sprintf("%s:%d", path, number), im.tooLong())
		case len(bytes.TrimSpace(line)) > 0:
			if err := visit(number, line); err != nil {
				return err
			}
		}
	}
}

// readLine appends the next line, or enough of it to show that it is over limit.
func readLine(r *bufio.Reader, line []byte, limit int64) ([]byte, error) {
	for {
		part, err := r.ReadSlice('\n')
		if int64(len(line)) <= limit+2 {
			line = append(line, part...)
			if int64(len(line)) > limit {
				// A truncation or a crash can leave any number of NULs before a record. One stands for them all.
				line = slices.CompactFunc(line, func(a, b byte) bool { return a == 0 && b == 0 })
			}
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil, errors.Is(err, io.EOF) && len(line) > 0:
			return bytes.TrimRight(line, "\r\n"), nil
		default:
			return nil, err
		}
	}
}
