package logfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// A generation is the live log, or one that was rotated away.
type generation struct {
	path string
	info fs.FileInfo
	// age is n for log.n, and one of the constants otherwise.
	age int
}

const (
	live = -1
	// dated is older than any number. Such names sort by their date.
	dated = 1_000_000
)

var rotatedSuffix = regexp.MustCompile(`^[._-](\d[\dT:._-]*?)(\.gz)?$`)

// errRotating means that the files are being renamed. The next Read tries again.
var errRotating = errors.New("the log is being rotated")

// settle is far longer than a rotation's run of renames.
var settle = 20 * time.Millisecond

// generations lists the log's files, oldest first. It looks twice, since one look
// during a rotation could miss a file.
func generations(path string) ([]generation, error) {
	first, err := list(path)
	if err != nil {
		return nil, err
	}
	time.Sleep(settle)
	second, err := list(path)
	if err == nil && !slices.EqualFunc(first, second, func(a, b generation) bool { return a.path == b.path && os.SameFile(a.info, b.info) }) {
		err = errRotating
	}
	return second, err
}

func list(path string) (all []generation, err error) {
	entries, err := os.ReadDir(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	plain := map[string]bool{}
	for _, entry := range entries {
		suffix, related := strings.CutPrefix(entry.Name(), filepath.Base(path))
		parts := rotatedSuffix.FindStringSubmatch(suffix)
		// Beside its original, a compressed file is still being written.
		if !related || suffix != "" && (parts == nil || plain[parts[1]]) {
			continue
		}
		g := generation{path: path + suffix, age: live}
		if parts != nil {
			plain[parts[1]], g.age = true, dated
			if n, err := strconv.Atoi(parts[1]); err == nil && n < dated {
				g.age = n
			}
		}
		if g.info, err = os.Stat(g.path); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		all = append(all, g)
	}
	slices.SortStableFunc(all, func(a, b generation) int { return cmp.Compare(b.age, a.age) })
	return all, nil
}

func (g generation) unchanged(was generation) bool {
	return g.path == was.path && os.SameFile(g.info, was.info) && g.info.Size() == was.info.Size() && g.info.ModTime().Equal(was.info.ModTime())
}

// follows reports whether no numbered file is absent between before and g.
func (g generation) follows(before generation) bool {
	return before.age == dated || before.age-max(g.age, 0) <= 1
}

// An opened is a generation that can be read at any offset.
type opened struct {
	generation
	*os.File
	// damage, if set, says why File is only the start of a compressed one.
	damage string
}

// open unpacks a compressed file into a nameless one in scratch.
func (g generation) open(scratch string) (*opened, error) {
	file, err := os.Open(g.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errRotating
	} else if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !os.SameFile(info, g.info) {
		return nil, errors.Join(cmp.Or(err, errRotating), file.Close())
	}
	if g.age == live || !strings.HasSuffix(g.path, ".gz") {
		return &opened{g, file, ""}, nil
	}
	defer file.Close()
	unpacked, err := os.CreateTemp(scratch, "unpacked")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(unpacked.Name())
	inside, err := gzip.NewReader(file)
	if err == nil {
		_, err = io.Copy(unpacked, inside)
	}
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		return nil, errors.Join(err, unpacked.Close())
	} else if err != nil {
		return &opened{g, unpacked, fmt.Sprintf("%s is damaged (%v), so only its start was read", g.path, err)}, nil
	}
	return &opened{g, unpacked, ""}, nil
}
