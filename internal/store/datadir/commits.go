package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"cairn/internal/ledger"
)

// A Commit is one that was made through a pin. The pin shows that a database has lost commits, and
// the list of them shows where the loss begins, even if other events now have those positions.
type Commit struct {
	// First is its first position, and End is the one after its last.
	First, End int64
	// Root is that of the tree which it left.
	Root ledger.Hash
}

// commitsFileSize is the size at which the list starts a new file. That is about 15,000 commits,
// and the file before is kept too.
const commitsFileSize = 1 << 20

func (p Pin) commitsPath() string      { return string(p) + ".commits" }
func (p Pin) olderCommitsPath() string { return p.commitsPath() + ".old" }

// AddCommits adds to the list beside the pin. It does not wait for the disk, because the list only
// describes a loss that the pin proves.
func (p Pin) AddCommits(commits []Commit) error {
	var lines []byte
	for _, c := range commits {
		lines = fmt.Appendf(lines, "%d %d %s\n", c.First, c.End, c.Root)
	}
	file, err := os.OpenFile(p.commitsPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, writeErr := file.Write(lines)
	info, statErr := file.Stat()
	if err := errors.Join(writeErr, statErr, file.Close()); err != nil || info.Size() < commitsFileSize {
		return err
	}
	return os.Rename(p.commitsPath(), p.olderCommitsPath())
}

// Commits returns the recent commits, oldest first. It passes over a line that a crash has torn.
func (p Pin) Commits() (commits []Commit, err error) {
	for _, path := range []string{p.olderCommitsPath(), p.commitsPath()} {
		text, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			var c Commit
			var root []byte
			_, err := fmt.Sscanf(line, "%d %d %s\n", &c.First, &c.End, &root)
			if err == nil && c.Root.UnmarshalJSON(fmt.Appendf(nil, "%q", root)) == nil {
				commits = append(commits, c)
			}
		}
	}
	slices.SortFunc(commits, func(a, b Commit) int { return cmp.Compare(a.End, b.End) })
	return commits, nil
}
