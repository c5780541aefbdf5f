package jsonspan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// ErrTooLong is the fault of a record that is over a stream's limit.
var ErrTooLong = errors.New("the record is too long")

var (
	errShort     = errors.New("the JSON ends early")
	errUnended   = errors.New("not JSON: a comma or ] must follow each element of an array")
	errNotAlone  = errors.New("not JSON: more follows a bare value on its line")
	lineFeed     = []byte{'\n'}
	recordStarts = []byte("{[")
)

// A Record is one value, or with a Fault, a run of bytes that is none.
type Record struct {
	// Value lasts until the next call of Next. It is nil if there is a Fault.
	Value Value
	Fault error
	// Start and End are offsets in the input. Its lines count from 1.
	Start, End          int
	FirstLine, LastLine int
	// Part is Whole unless the Scanner was told to Enter long objects.
	Part Part
}

// A Scanner finds the records in JSON values that follow one another, with or
// without white space. An outermost array stands for its elements.
//
// After a fault it goes on at a line that starts with { or [, so one bad line costs
// only itself. No byte is parsed more than twice on that account.
type Scanner struct {
	// rest is nil once buf holds the end of the input.
	rest  io.Reader
	limit int
	err   error

	// buf is what has been read and not yet scanned, at this offset and line.
	buf, room    []byte
	offset, line int
	// inArray says that buf starts with the comma before an element, and mending that
	// a fault has left an array, whose later elements may be found again.
	inArray, mending bool

	// find and entered serve Enter.
	find    func(object []byte) (start int, ok bool)
	entered *entered
}

// Scan returns a Scanner over doc, which it neither copies nor changes.
func Scan(doc []byte) *Scanner {
	text := bytes.TrimPrefix(doc, []byte(byteOrderMark))
	return &Scanner{buf: text, offset: len(doc) - len(text), line: 1, limit: len(doc)}
}

// Stream returns a Scanner that holds about one record of r, of up to limit bytes.
func Stream(r io.Reader, limit int) *Scanner { return &Scanner{rest: r, limit: limit, line: 1} }

// Next returns io.EOF after the last record, or the reader's own error.
func (s *Scanner) Next() (Record, error) {
	for {
		s.advance(skipSpace(s.buf, 0))
		if len(s.buf) == 0 && s.rest == nil {
			return Record{}, cmp.Or(s.err, io.EOF)
		}
		p := s.parse()
		if s.rest != nil && (p.next == len(s.buf) || errors.Is(p.fault, errShort)) {
			if len(s.buf) <= s.limit+slack {
				s.fill()
				continue
			}
			p.fault = ErrTooLong
		}
		if p.fault == nil && p.end-p.start > s.limit {
			p.fault = ErrTooLong
		}
		switch {
		case errors.Is(p.fault, ErrTooLong) && s.enter(p.start):
		case p.fault != nil:
			s.entered = nil
			return s.skip(p), nil //nolint:nilerr // the record carries the fault
		case p.end == 0:
			s.advance(p.next)
			if s.entered != nil {
				s.leave()
			}
		default:
			return s.take(p), nil
		}
	}
}

// slack is room for the punctuation and white space around a record at the limit.
const slack = 4 << 10

// A parsed holds indices of Scanner.buf.
type parsed struct {
	// The value is from start to end, which is 0 for an empty array. Scanning goes on
	// at next, which is where the fault is if there is one.
	start, end, next int
	fault            error
	// element says that the value is in an array, and more that a comma follows it.
	element, more bool
}

func (s *Scanner) parse() (p parsed) {
	buf := s.buf
	p.element = s.inArray || peek(buf, 0) == '['
	if p.element {
		p.start = skipSpace(buf, 1)
		if !s.inArray && peek(buf, p.start) == ']' {
			return parsed{next: p.start + 1}
		}
	}
	length, err := measure(buf[p.start:])
	p.next = p.start + length
	if err != nil {
		p.fault = err
		return p
	}
	p.end = p.next
	after := skipSpace(buf, p.end)
	switch c := peek(buf, after); {
	case (p.element || s.mending) && c == ',':
		p.next, p.more = after, true
	case (p.element || s.mending) && c == ']':
		p.next = after + 1
	case p.element:
		p.next, p.fault = after, errUnended
	case buf[p.start] == '{' && !s.mending:
	// Or the date that starts a line of text would pass for a few numbers.
	case buf[p.start] != '{' && after < len(buf) && !bytes.Contains(buf[p.end:after], lineFeed):
		p.fault = errNotAlone
	default:
		p.next = after
	}
	return p
}

// measure returns the length of the value that starts b, or where it goes wrong.
func measure(b []byte) (int, error) {
	r := newReader(b)
	defer r.release()
	_, err := r.ReadValue()
	syntax, located := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case r.skipped > 0:
		return 0, errors.New("not JSON: a byte order mark is out of place")
	case err == nil:
		return r.offset(), nil
	case !located || errors.Is(err, io.ErrUnexpectedEOF):
		return len(b), errShort
	case errors.Is(r.explain(err), ErrTooDeep):
		return int(syntax.ByteOffset), ErrTooDeep
	}
	return int(syntax.ByteOffset), fmt.Errorf("not JSON: %w", syntax.Err)
}

func (s *Scanner) take(p parsed) Record {
	s.advance(p.start)
	length := p.end - p.start
	r := Record{Value: Value(s.buf[:length:length]), Start: s.offset, End: s.offset + length, FirstLine: s.line}
	s.advance(length)
	r.LastLine = s.line
	s.advance(p.next - p.end)
	s.inArray, s.mending = p.more, false
	r.Part = s.part()
	return r
}

// skip passes over a fault. A line that was cut short may have swallowed the good
// one after it, so the last start before the fault is tried first.
func (s *Scanner) skip(p parsed) Record {
	r := Record{Fault: p.fault, Start: s.offset, FirstLine: s.line}
	s.inArray, s.mending = false, s.mending || p.element
	from := p.start + 1
	for i := p.next - 1; i >= from; i-- {
		if startsRecord(s.buf, i) {
			from = i
			break
		}
	}
	if from > p.start+1 && !errors.Is(p.fault, ErrTooDeep) {
		r.Fault = errShort
	}
	for {
		for from < len(s.buf) && !startsRecord(s.buf, from) {
			from++
		}
		if from < len(s.buf) || s.rest == nil {
			s.pass(&r, min(from, len(s.buf)))
			return r
		}
		// The last byte stays, in case it ends a line.
		s.pass(&r, len(s.buf)-1)
		s.fill()
		from = 1
	}
}

// pass adds the next n bytes to a faulty record, which ends with no white space.
func (s *Scanner) pass(r *Record, n int) {
	solid := len(bytes.TrimRight(s.buf[:n], whiteSpace))
	s.advance(solid)
	if solid > 0 {
		r.End, r.LastLine = s.offset, s.line
	}
	s.advance(n - solid)
}

func (s *Scanner) advance(n int) {
	s.line += bytes.Count(s.buf[:n], lineFeed)
	s.buf, s.offset = s.buf[n:], s.offset+n
}

// fill at least doubles buf, so that a long record is parsed only a few times.
func (s *Scanner) fill() {
	held := len(s.buf)
	s.room = slices.Grow(append(s.room[:0], s.buf...), max(held, minRead))
	n, err := 0, error(nil)
	for room := s.room[held : held+max(held, minRead)]; n < len(room) && err == nil; {
		var more int
		more, err = s.rest.Read(room[n:])
		n += more
	}
	s.buf = s.room[:held+n]
	if err != nil {
		s.rest, s.err = nil, err
	}
}

// minRead is a variable so that tests can cut the input everywhere.
var minRead = 256 << 10

func startsRecord(b []byte, i int) bool {
	return b[i-1] == '\n' && slices.Contains(recordStarts, b[i])
}

func skipSpace(b []byte, from int) int { return len(b) - len(bytes.TrimLeft(b[from:], whiteSpace)) }

// peek returns 0 past the end.
func peek(b []byte, i int) byte {
	if i < len(b) {
		return b[i]
	}
	return 0
}
