// Package logfile follows a log through rotation, truncation and downtime.
//
// It knows its place by the bytes that it last read, not by a name or an inode:
// names move at each rotation, inodes are reused, and a copy has a new one.
package logfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

// A Cursor is a place in the log, which outlives the process as JSON.
type Cursor struct {
	// Offset is just past a line, and Tail is what precedes it.
	Offset int64  `json:"offset"`
	Tail   []byte `json:"tail"`
	// Modified is the file's time when it was last read. With no Offset, reading
	// starts at the oldest file that is as new as this, or else at the live one.
	Modified time.Time `json:"modified"`
}

// A Handler hears what a Follower finds.
type Handler interface {
	// Line gets a line without its ending. It lasts only for the call.
	Line([]byte)
	NewFile()
	// Lost says why some lines may never be read.
	Lost(why string)
}

const (
	tailSize  = 1 << 10
	chunkSize = 128 << 10
	// MaxLine is the length at which a line is cut into pieces.
	MaxLine = 1 << 20
	// moment is too short for the log to have been rotated twice.
	moment = 2 * time.Second
)

// A Follower reads one log.
type Follower struct {
	// Path is the live file's. Scratch is a folder for unpacking compressed ones.
	Path, Scratch string
	Cursor        Cursor
	// MidLine says that the last Read stopped at a half-written line.
	MidLine bool

	file *opened
	// wasLive is when the file was last seen to be the one at Path.
	wasLive time.Time
	// barren is the last listing in which nothing came after the file.
	barren []generation
	buffer []byte
}

var errRewritten = errors.New("the file no longer holds what was read from it")

// Read takes one bounded step, and reports whether it moved. After an error it
// can be called again.
func (f *Follower) Read(h Handler) (moved bool, err error) {
	if f.file == nil {
		err = f.locate(h)
		moved = err == nil
	} else if moved, err = f.readLines(h, false); errors.Is(err, errRewritten) {
		moved, err = true, f.Close()
	} else if err == nil && !moved {
		moved, err = f.advance(h)
	}
	if errors.Is(err, errRotating) {
		return false, nil
	}
	return moved, err
}

// Close closes the file. A later Read finds its place again.
func (f *Follower) Close() (err error) {
	if f.file != nil {
		err = f.file.Close()
	}
	f.file, f.wasLive, f.barren = nil, time.Time{}, nil
	return err
}

// peek returns up to size bytes after the cursor. The same read fetches the tail,
// so they cannot be from a file that was rewritten meanwhile.
func (f *Follower) peek(file *opened, size int) ([]byte, error) {
	tail := f.Cursor.Tail
	f.buffer = slices.Grow(f.buffer[:0], len(tail)+size)
	n, err := file.ReadAt(f.buffer[:len(tail)+size], f.Cursor.Offset-int64(len(tail)))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	after, same := bytes.CutPrefix(f.buffer[:n], tail)
	if !same {
		return nil, errRewritten
	}
	return after, nil
}

// readLines reads a chunk of whole lines. If finished, the last needs no ending.
func (f *Follower) readLines(h Handler, finished bool) (moved bool, err error) {
	data, err := f.peek(f.file, chunkSize)
	if len(data) == chunkSize && bytes.IndexByte(data, '\n') < 0 {
		data, err = f.peek(f.file, MaxLine)
	}
	if err != nil {
		return false, err
	}
	end := bytes.LastIndexByte(data, '\n') + 1
	switch {
	case end > 0:
	case len(data) == MaxLine:
		// A truncation or a crash can leave this many NULs. The line after them is not to be cut.
		end = cmp.Or(bytes.LastIndexByte(data, 0)+1, MaxLine)
	case finished:
		end = len(data)
	}
	f.MidLine = end < len(data)
	if end == 0 {
		return false, nil
	}
	for line := range bytes.Lines(data[:end]) {
		h.Line(bytes.TrimRight(line, "\r\n"))
	}
	read := f.buffer[:len(f.Cursor.Tail)+end]
	f.Cursor = Cursor{f.Cursor.Offset + int64(end), slices.Clone(read[max(len(read)-tailSize, 0):]), f.file.info.ModTime()}
	if info, err := f.file.Stat(); err == nil && os.SameFile(info, f.file.info) {
		f.Cursor.Modified = info.ModTime()
	}
	return true, nil
}

// locate opens the file that the cursor is in, or else the first one after it.
func (f *Follower) locate(h Handler) error {
	all, err := generations(f.Path)
	if err != nil {
		return err
	}
	if _, f.file, err = f.find(all); err != nil || f.file != nil {
		return err
	}
	later := f.unread(all)
	if len(later) == 0 {
		return fmt.Errorf("%s does not exist", f.Path)
	}
	lost := ""
	if f.Cursor.Offset > 0 {
		lost = f.gone("was rotated away, truncated or overwritten")
	}
	return f.begin(later[0], h, lost)
}

// find returns the generation that holds the cursor, opened, or nil.
func (f *Follower) find(all []generation) (int, *opened, error) {
	for i := len(all) - 1; i >= 0 && f.Cursor.Offset > 0; i-- {
		file, err := all[i].open(f.Scratch)
		if err != nil {
			return -1, nil, err
		}
		if _, err = f.peek(file, 0); err == nil {
			return i, file, nil
		}
		_ = file.Close()
		if !errors.Is(err, errRewritten) {
			return -1, nil, err
		}
	}
	return -1, nil, nil
}

// unread returns the generations that may come after a cursor which is in none.
func (f *Follower) unread(all []generation) []generation {
	for len(all) > 0 && all[0].age != live && all[0].info.ModTime().Before(f.Cursor.Modified) {
		all = all[1:]
	}
	return all
}

func (f *Follower) gone(how string) string {
	return fmt.Sprintf("the part of %s last read at %s %s, so what came after it may be lost",
		f.Path, f.Cursor.Modified.UTC().Format(time.RFC3339), how)
}

// advance moves from the end of a file to the next, once the writer has done so.
func (f *Follower) advance(h Handler) (moved bool, err error) {
	if info, err := os.Stat(f.Path); err == nil && os.SameFile(info, f.file.info) {
		f.wasLive = time.Now()
		return false, nil
	}
	all, err := generations(f.Path)
	if err != nil {
		return false, err
	}
	var later []generation
	var lost string
	// Searching can unpack every archive, so it is not done again until a file changes.
	if !slices.EqualFunc(all, f.barren, generation.unchanged) {
		if later, lost, err = f.successors(all); err != nil {
			return false, err
		}
	}
	next := slices.IndexFunc(later, func(g generation) bool { return g.info.Size() > 0 })
	if next < 0 {
		f.barren = all
		if time.Since(f.wasLive) < moment {
			f.wasLive = time.Now()
		}
		return false, nil
	}
	if moved, err := f.readLines(h, true); moved || err != nil {
		return moved, err
	}
	return true, f.begin(later[next], h, lost)
}

// successors returns the generations after the open one, and why some may be absent.
func (f *Follower) successors(all []generation) (later []generation, lost string, err error) {
	// The inode of a compressed file is not held open, so it may have been reused.
	i := slices.IndexFunc(all, func(g generation) bool {
		return os.SameFile(g.info, f.file.info) && (f.file.Name() == f.file.path || g.info.ModTime().Equal(f.file.info.ModTime()))
	})
	if i < 0 {
		var copied *opened
		if i, copied, err = f.find(all); err != nil {
			return nil, "", err
		} else if copied != nil {
			_ = copied.Close()
		}
	}
	switch {
	case i >= 0 && i+1 < len(all) && !all[i+1].follows(all[i]):
		lost = fmt.Sprintf("a rotated file is absent between %s and %s", all[i].path, all[i+1].path)
	case i < 0 && time.Since(f.wasLive) > moment:
		return f.unread(all), f.gone("was deleted"), nil
	case i < 0:
		return f.unread(all), "", nil
	}
	return all[i+1:], lost, nil
}

// begin starts on g. It reports a loss only when it is sure not to meet it again.
func (f *Follower) begin(g generation, h Handler, lost string) error {
	file, err := g.open(f.Scratch)
	if err != nil {
		return err
	}
	// Damage is told on leaving a file, since a restart enters one without beginning it.
	if f.file != nil && f.file.damage != "" {
		h.Lost(f.file.damage)
	}
	if lost != "" {
		h.Lost(lost)
	}
	_ = f.Close()
	f.file, f.Cursor = file, Cursor{Modified: g.info.ModTime()}
	h.NewFile()
	// Until a line is read, nothing would show that the file was copied and truncated.
	_, err = f.readLines(h, false)
	return err
}
