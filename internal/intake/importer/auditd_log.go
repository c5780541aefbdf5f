package importer

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"os"
	"regexp"

	"cairn/internal/source/auditd"
)

// headLines is how far into a file its first record may be.
const headLines = 100

// An auditLog is one file of an import.
type auditLog struct {
	path  string
	first numbered
	// A pipe can be read only once, so it stays open, and head has what peek took.
	pipe bool
	head []numbered
	// reader serves a pipe, or else the comparison with earlier files.
	reader *lineReader
	// The lines from first to repeated were in earlier files. expected is the one
	// after them, and inStep says that the last line compared was a match.
	repeated int
	expected numbered
	inStep   bool
}

type numbered struct {
	number int
	line   []byte
}

// A lineReader gives a file's lines on demand. Each lasts until the next.
type lineReader struct {
	next func() (numbered, bool)
	stop func()
	err  error
}

var errStopped = errors.New("stopped")

func (im *Import) pullLines(path string) *lineReader {
	r := &lineReader{}
	r.next, r.stop = iter.Pull(func(yield func(numbered) bool) {
		r.err = im.Lines(path, func(number int, line []byte) error {
			if !yield(numbered{number, line}) {
				return errStopped
			}
			return nil
		})
	})
	return r
}

// quiet is for looking ahead in a file, whose faults its real reading will report.
func (im *Import) quiet() *Import {
	return &Import{Options: Options{MaxRecord: im.MaxRecord, Skipped: func(string) {}}}
}

func (l *auditLog) close() {
	if l.reader != nil {
		l.reader.stop()
		l.reader = nil
	}
}

// interpreted matches a record whose time ausearch -i has written out.
var interpreted = regexp.MustCompile(`type=\S+ msg=audit\([^) ]+ `)

// peek finds the first record, and fails if this is no audit log.
func (l *auditLog) peek(im *Import) error {
	info, err := os.Stat(l.path)
	l.pipe = l.path == stdin || err == nil && !info.Mode().IsRegular()
	if !l.pipe {
		im = im.quiet()
		defer l.close()
	}
	l.reader = im.pullLines(l.path)
	hint := ""
	for range headLines {
		n, ok := l.reader.next()
		if !ok {
			if l.reader.err != nil || hint == "" {
				return l.reader.err
			}
			break
		}
		n.line = bytes.Clone(n.line)
		if l.pipe {
			l.head = append(l.head, n)
		}
		if _, ok := auditd.RecordTime(n.line); ok {
			if bytes.Contains(n.line, []byte("\rtype=")) || bytes.Contains(n.line, []byte("\rnode=")) {
				return fmt.Errorf(`%s ends its lines with a carriage return alone; convert it with tr '\r' '\n'`, l.path)
			}
			l.first, l.expected = n, n
			return nil
		}
		switch {
		case auditd.Blank(n.line):
		case interpreted.Match(n.line):
			hint = "it looks like the output of ausearch -i, which loses detail; import the log itself, or the output of ausearch --raw"
		case n.number == 1 && bytes.HasPrefix(n.line, []byte("\x1f\x8b")):
			hint = "it is compressed; unpack it, or give it a name that ends in .gz"
		case hint == "":
			hint = "a record starts like type=SYSCALL msg=audit(1767607200.100:10):"
		}
	}
	return fmt.Errorf("%s has no audit record in its first %d lines: %s", l.path, headLines, hint)
}

// compare is shown each line that is added before this file's turn, and so learns
// how much of the file is a copy. The store would drop whole events that it has,
// but not the halves at the edges of an overlap.
func (l *auditLog) compare(im *Import, line []byte) {
	match := !l.pipe && bytes.Equal(line, l.expected.line)
	if match && !l.inStep {
		// Only a record says where it belongs.
		_, match = auditd.RecordTime(line)
	}
	l.inStep = match
	if !match {
		return
	}
	if l.reader == nil {
		l.reader = im.quiet().pullLines(l.path)
	}
	l.repeated = l.expected.number
	for more := true; more && l.expected.number <= l.repeated; {
		l.expected, more = l.reader.next()
	}
}

func (l *auditLog) repeats(number int) bool { return l.first.number <= number && number <= l.repeated }

func (l *auditLog) each(im *Import, visit func(number int, line []byte) error) error {
	if !l.pipe {
		l.close()
		l.expected = numbered{}
		return im.Lines(l.path, visit)
	}
	for _, n := range l.head {
		if err := visit(n.number, n.line); err != nil {
			return err
		}
	}
	for n, ok := l.reader.next(); ok; n, ok = l.reader.next() {
		if err := visit(n.number, n.line); err != nil {
			return err
		}
	}
	return l.reader.err
}
