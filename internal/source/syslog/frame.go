package syslog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const (
	// MaxMessage holds UniSSH's largest entry, a MiB in base64, with room to spare.
	MaxMessage = 4 << 20
	// SmallMessage is what a Framer holds without asking.
	SmallMessage = 64 << 10

	maxLengthDigits = 9
)

// An Extent says how much of a message was kept. Stored deliveries hold these words.
type Extent string

// The extents.
const (
	Whole    Extent = "whole"
	CutOff   Extent = "cut_off"  // the stream broke inside it
	Oversize Extent = "oversize" // its first MaxMessage bytes
)

// A Frame is one message without its framing.
type Frame struct {
	Bytes  []byte
	Extent Extent
}

// A Framer splits a stream into messages by either method of RFC 6587, deciding
// frame by frame. How the stream is cut into reads makes no difference.
type Framer struct {
	in      *bufio.Reader
	large   func()
	frame   Frame
	counted bool // the last frame was
}

// NewFramer returns a Framer that calls large before a frame outgrows
// SmallMessage. It may block, to bound the memory of many streams.
func NewFramer(r io.Reader, large func()) *Framer {
	return &Framer{in: bufio.NewReaderSize(&sticky{r: r}, 16<<10), large: large}
}

// Next returns the next frame, which is valid until the next call. The error that
// ends the stream comes after the last frame, which may be CutOff.
func (f *Framer) Next() (Frame, error) {
	for {
		if cap(f.frame.Bytes) > SmallMessage {
			f.frame.Bytes = nil
		}
		f.frame = Frame{f.frame.Bytes[:0], Whole}
		var err error
		if length := f.length(); length > 0 {
			f.counted, err = true, f.readCounted(length)
		} else {
			err = f.readLine()
			f.counted = f.counted && len(f.frame.Bytes) == 0
		}
		if len(f.frame.Bytes) > 0 {
			return f.frame, nil
		} else if err != nil {
			return Frame{}, err
		}
	}
}

// length takes an octet count, or returns 0 and takes nothing. A line may start
// with a number too, so a count needs a priority after it, or a counted frame before.
func (f *Framer) length() (length int) {
	for i := 0; ; i++ {
		head, err := f.in.Peek(i + 1)
		if err != nil {
			return 0
		}
		if c := head[i]; i < maxLengthDigits && isDigit(c) && (i > 0 || c != '0') {
			length = length*10 + int(c-'0')
			continue
		} else if c != ' ' || i == 0 {
			return 0
		}
		if head, err = f.in.Peek(i + 2); err != nil || head[i+1] != '<' && !f.counted {
			return 0
		}
		_, _ = f.in.Discard(i + 1)
		return length
	}
}

func (f *Framer) readCounted(length int) error {
	for length > 0 {
		part, err := f.buffered()
		if err != nil {
			f.cutOff()
			return err
		}
		part = part[:min(len(part), length)]
		f.keep(part)
		length -= len(part)
	}
	return nil
}

// readLine reads to an LF, a CRLF or a NUL. A clean end of the stream ends a line too.
func (f *Framer) readLine() error {
	for {
		part, err := f.buffered()
		if err != nil {
			inCount := f.counted && len(bytes.TrimLeft(f.frame.Bytes, "0123456789 ")) == 0
			if inCount || !errors.Is(err, io.EOF) {
				f.cutOff()
			}
			return err
		}
		end := bytes.IndexAny(part, "\n\x00")
		if end < 0 {
			f.keep(part)
			continue
		}
		f.keep(part[:end])
		if c, _ := f.in.ReadByte(); c == '\n' {
			f.frame.Bytes = bytes.TrimSuffix(f.frame.Bytes, []byte("\r"))
		}
		return nil
	}
}

func (f *Framer) cutOff() {
	if f.frame.Extent == Whole {
		f.frame.Extent = CutOff
	}
}

// buffered waits for at least a byte.
func (f *Framer) buffered() ([]byte, error) {
	if _, err := f.in.Peek(1); err != nil {
		return nil, err
	}
	return f.in.Peek(f.in.Buffered())
}

// keep moves the start of what is buffered into the frame, as far as that has room.
func (f *Framer) keep(part []byte) {
	held := len(f.frame.Bytes)
	if held <= SmallMessage && held+len(part) > SmallMessage {
		f.large()
	}
	if held+len(part) > MaxMessage {
		f.frame.Extent = Oversize
	}
	f.frame.Bytes = append(f.frame.Bytes, part[:min(len(part), MaxMessage-held)]...)
	_, _ = f.in.Discard(len(part))
}

// Datagram returns the message in a datagram, to which many senders add a line's ending.
func Datagram(b []byte) Frame {
	b = bytes.TrimSuffix(b, []byte{0})
	if line, ended := bytes.CutSuffix(b, []byte("\n")); ended {
		b = bytes.TrimSuffix(line, []byte("\r"))
	}
	return Frame{b, Whole}
}

// sticky repeats the first error. A socket gives a reset once and then a clean
// end, which would pass half a line off as whole.
type sticky struct {
	r   io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
