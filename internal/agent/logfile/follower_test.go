package logfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func init() { settle = 0 }

// A host writes and rotates a log, and follows it.
type host struct {
	t interface {
		Helper()
		Fatalf(string, ...any)
	}
	Follower
	written, read, lost []string
	// half is the rest of a line that is half written.
	half string
	// clock gives files distinct times, as the seconds between real rotations do.
	clock time.Time
}

func newHost(t *testing.T) *host {
	dir := t.TempDir()
	h := &host{t: t, Follower: Follower{Path: filepath.Join(dir, "audit.log"), Scratch: dir}, clock: time.Now()}
	t.Cleanup(func() { _ = h.Close() })
	return h.append("")
}

func (h *host) Line(line []byte) { h.read = append(h.read, string(line)) }
func (h *host) Lost(why string)  { h.lost = append(h.lost, why) }
func (h *host) NewFile()         {}

func (h *host) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatalf("%v", err)
	}
}

func (h *host) appendTo(path, text string) *host {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	h.must(err)
	_, err = file.WriteString(text)
	h.must(err)
	h.must(file.Close())
	h.clock = h.clock.Add(time.Second)
	h.must(os.Chtimes(path, h.clock, h.clock))
	return h
}

func (h *host) append(text string) *host { return h.appendTo(h.Path, text) }

func (h *host) lines(n int) string {
	text := h.half
	for h.half = ""; n > 0; n-- {
		h.written = append(h.written, fmt.Sprintf("line %06d", len(h.written)))
		text += h.written[len(h.written)-1] + "\n"
	}
	return text
}

func (h *host) write(n int) *host { return h.append(h.lines(n)) }

func (h *host) writeHalf() {
	text := h.lines(1)
	h.append(text[:len(text)-5]).half = text[len(text)-5:]
}

func (h *host) numbered(n int) string { return fmt.Sprintf("%s.%d", h.Path, n) }

func (h *host) shift() {
	h.write(0)
	for n := 40; n > 0; n-- {
		_ = os.Rename(h.numbered(n), h.numbered(n+1))
		_ = os.Rename(h.numbered(n)+".gz", h.numbered(n+1)+".gz")
	}
}

func (h *host) rotate() *host {
	h.shift()
	h.must(os.Rename(h.Path, h.numbered(1)))
	return h.append("")
}

func (h *host) copyTruncate() *host {
	h.write(0)
	if h.Cursor.Offset == 0 {
		h.drain() // or the first line is finished and truncated between two polls
	}
	h.shift()
	data, err := os.ReadFile(h.Path)
	h.must(err)
	h.appendTo(h.numbered(1), string(data)).must(os.Truncate(h.Path, 0))
	return h.append("")
}

func (h *host) compress(path string) *host {
	if data, err := os.ReadFile(path); err == nil {
		info, _ := os.Stat(path)
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(data)
		h.must(w.Close())
		h.appendTo(path+".gz", packed.String()).must(os.Remove(path))
		h.must(os.Chtimes(path+".gz", info.ModTime(), info.ModTime()))
	}
	return h
}

func (h *host) step() bool {
	moved, err := h.Read(h)
	h.must(err)
	return moved
}

func (h *host) drain() *host {
	for h.step() {
		continue
	}
	return h
}

func (h *host) restart() *host {
	saved, err := json.Marshal(h.Cursor)
	h.must(err)
	h.must(h.Close())
	h.Follower = Follower{Path: h.Path, Scratch: h.Scratch}
	h.must(json.Unmarshal(saved, &h.Cursor))
	return h
}

// want checks that all was read once and in order, but for the lines from first to before end.
func (h *host) want(first, end int, lost string) {
	h.t.Helper()
	h.drain().restart().drain()
	if want := slices.Delete(slices.Clone(h.written), first, end); !slices.Equal(h.read, want) {
		h.t.Fatalf("read %.200q, want %.200q", h.read, want)
	}
	if lost == "" && len(h.lost) > 0 || lost != "" && (len(h.lost) != 1 || !strings.Contains(h.lost[0], lost)) {
		h.t.Fatalf("got the losses %q, want %q", h.lost, lost)
	}
}

func TestAnyRotationLosesAndRepeatsNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		h := newHost(t).write(1).drain()
		h.t = r
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 9), 1, 40).Draw(r, "steps") {
			[]func(){
				func() { h.write(3) }, func() { h.write(200) }, h.writeHalf,
				func() { h.rotate() }, func() { h.copyTruncate() }, func() { h.compress(h.numbered(1)) },
				func() { h.step() }, func() { h.step() }, func() { h.drain() }, func() { h.restart() },
			}[step]()
		}
		h.write(1).want(0, 0, "")
	})
}

func TestLosses(t *testing.T) {
	t.Run("overwritten in place", func(t *testing.T) {
		for _, restart := range []bool{false, true} {
			h := newHost(t).write(3).drain()
			if restart {
				h.restart()
			}
			h.must(os.Truncate(h.Path, 0))
			h.write(5).want(0, 0, "truncated or overwritten")
		}
	})
	t.Run("rotated away while stopped", func(t *testing.T) {
		h := newHost(t).write(3).drain().restart().write(2).rotate().write(4).rotate().write(1)
		h.must(os.Remove(h.numbered(2)))
		h.want(3, 5, "rotated away")
	})
	t.Run("rotated away while the spool was full", func(t *testing.T) {
		h := newHost(t).write(3).drain().write(2).rotate().write(4).rotate().write(1)
		h.wasLive = time.Time{}
		h.must(os.Remove(h.numbered(2)))
		h.must(os.Remove(h.numbered(1)))
		h.want(5, 9, "was deleted")
	})
	t.Run("one file taken out", func(t *testing.T) {
		h := newHost(t).write(3).drain().restart().rotate().write(2).rotate().write(4).rotate().write(1)
		h.must(os.Remove(h.numbered(2)))
		h.want(3, 5, "absent between")
	})
	t.Run("a damaged archive", func(t *testing.T) {
		h := newHost(t).write(3).rotate().write(1)
		h.appendTo(h.numbered(2)+".gz", "not gzip").want(0, 0, "audit.log.2.gz is damaged")
	})
	t.Run("an archive that is cut short after the cursor", func(t *testing.T) {
		h := newHost(t).write(3).drain().restart().write(2)
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte(strings.Join(h.written[:4], "\n") + "\n"))
		h.must(w.Flush())
		h.must(os.Remove(h.Path))
		h.appendTo(h.numbered(1)+".gz", packed.String()).write(1).want(4, 5, "audit.log.1.gz is damaged")
	})
}

func TestNoLosses(t *testing.T) {
	t.Run("deleted once read", func(t *testing.T) {
		h := newHost(t).write(3).drain().write(1)
		h.must(os.Remove(h.Path))
		h.drain().write(2).want(0, 0, "")
	})
	t.Run("written to after its renaming", func(t *testing.T) {
		h := newHost(t).write(3).drain().rotate().drain()
		h.appendTo(h.numbered(1), h.lines(2)).drain().write(1).want(0, 0, "")
	})
	t.Run("dated names", func(t *testing.T) {
		h := newHost(t)
		for _, suffix := range []string{"-20260105", "-20260106", ".2", ".1"} {
			h.appendTo(h.Path+suffix, h.lines(2))
		}
		h.compress(h.Path+"-20260105").appendTo(h.Path+".bak", "other\n").appendTo(h.numbered(1)+".gz", "\x1f").write(1).want(0, 0, "")
	})
	t.Run("only the live file", func(t *testing.T) {
		h := newHost(t).write(3).rotate().write(2)
		h.Cursor.Modified = h.clock.Add(time.Hour)
		h.want(0, 3, "")
	})
	t.Run("long and unended lines", func(t *testing.T) {
		h := newHost(t)
		h.written = []string{strings.Repeat("x", 300<<10), strings.Repeat("y", MaxLine), "y", "unended"}
		h.append(h.written[0]+"\r\n"+h.written[1]+"y\nunended").drain().rotate().write(1).want(0, 0, "")
	})
}

func TestWaitingUnpacksAnArchiveOnce(t *testing.T) {
	h := newHost(t).write(3).drain().rotate()
	h.compress(h.numbered(1)).drain()
	scratch := h.Scratch
	h.Scratch = filepath.Join(scratch, "absent") // so that unpacking fails
	h.drain().Scratch = scratch
	h.write(1).want(0, 0, "")
}

func TestAnAbsentLogIsAwaited(t *testing.T) {
	h := newHost(t)
	h.must(os.Remove(h.Path))
	if _, err := h.Read(h); err == nil || !strings.Contains(err.Error(), "audit.log does not exist") {
		t.Errorf("got %v", err)
	}
	h.write(2).want(0, 0, "")
}
