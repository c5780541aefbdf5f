package intake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/semaphore"

	"cairn/internal/source"
)

const (
	// uploadTimeout bounds a body that trickles in without ever stopping.
	uploadTimeout = 5 * time.Minute
	// unmetered is how much of a body of unknown length is read before it needs a
	// grant. It is on the scale of a connection's own buffers.
	unmetered = 64 << 10
)

// encodedLimit is the most that a body within limit takes on the wire. Bytes that
// do not compress grow a little.
func encodedLimit(limit int64) int64 { return limit + limit/128 + 1024 }

// A body is a request's bytes and the memory granted to them.
type body struct {
	bytes []byte
	grant grant
	// undecodable is why bytes are still in their Content-Encoding, if they are.
	undecodable error
}

func (b *body) release() { b.grant.keep(0) }

func (x *exchange) tooLarge() error {
	return &source.LimitError{Limit: humanize.IBytes(uint64(x.limits.Body)) + " after decompression"}
}

// readBody returns the body with its Content-Encoding undone. Encoded bytes wait
// in a budget of their own: in one budget, bodies that each hold a grant and want
// a second could all wait for each other.
func (x *exchange) readBody() (body, error) {
	encoding := strings.ToLower(strings.Join(x.r.Header.Values("Content-Encoding"), ","))
	if encoding == "" || encoding == "identity" {
		return x.receive(x.plain, x.limits.Body)
	}
	wire, err := x.receive(x.encoded, encodedLimit(x.limits.Body))
	if err != nil {
		return body{}, err
	}
	plain, err := x.decode(encoding, wire.bytes)
	if _, over := errors.AsType[*source.LimitError](err); err != nil && !over && !errors.Is(err, errNoRoom) {
		wire.undecodable = fmt.Errorf("Content-Encoding %q: %w", encoding, err)
		return wire, nil
	}
	wire.release()
	return plain, err
}

// receive reads the bytes on the wire, of which there may be up to limit.
func (x *exchange) receive(from budget, limit int64) (b body, err error) {
	declared := x.r.ContentLength
	if declared > limit {
		return b, x.tooLarge()
	}
	// A body of unknown length is granted room in steps, or every small one would
	// need room for the largest.
	steps := []step{{from.forSize(declared), declared}}
	if declared < 0 {
		steps = []step{{nil, unmetered}, {from.unsized, smallBody}, {from.large, limit}}
	}
	in := &steadyReader{x.r.Body, http.NewResponseController(x.w), x.patience, time.Now().Add(uploadTimeout)}
	var got bytes.Buffer
	for _, s := range steps {
		size := min(s.size, limit)
		if err = x.reserve(&b, s.share, size); err != nil {
			break
		}
		got.Grow(int(max(declared, 0)) + bytes.MinRead)
		if _, err = got.ReadFrom(io.LimitReader(in, size+1-int64(got.Len()))); err != nil || int64(got.Len()) <= size {
			break
		}
		if size == limit {
			err = x.refuse(got.Bytes(), x.tooLarge())
			break
		}
	}
	if err != nil {
		b.release()
		return body{}, err
	}
	b.bytes = got.Bytes()
	b.grant.keep(int64(len(b.bytes)))
	return b, nil
}

// A step is how far a body may be read with a grant from one share.
type step struct {
	share *semaphore.Weighted
	size  int64
}

// reserve replaces b's grant with one from share, unless that is nil.
func (x *exchange) reserve(b *body, share *semaphore.Weighted, size int64) error {
	if share == nil {
		return nil
	}
	return x.wait(func(ctx context.Context) error {
		if share.Acquire(ctx, size) != nil {
			return errNoRoom
		}
		b.release()
		b.grant = grant{share, size}
		return nil
	})
}

// A steadyReader fails when a body stops arriving.
type steadyReader struct {
	body    io.Reader
	control *http.ResponseController
	pause   time.Duration
	until   time.Time
}

func (s *steadyReader) Read(p []byte) (int, error) {
	_ = s.control.SetReadDeadline(time.Now().Add(min(s.pause, time.Until(s.until))))
	n, err := s.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errCutShort, err)
	}
	return n, err
}

var errCutShort = errors.New("the body stopped arriving")

// decode decompresses twice. The first pass only counts, so a bomb is refused
// without taking memory, and an honest body is granted exactly its size.
func (x *exchange) decode(encoding string, wire []byte) (b body, err error) {
	var size int64
	err = x.decompress(encoding, wire, func(plain io.Reader) (err error) {
		size, err = io.Copy(io.Discard, io.LimitReader(plain, x.limits.Body+1))
		return err
	})
	// A zstd window too wide to decode says nothing of the size, so such a body is
	// kept unless its header admits to being over the limit.
	var frame zstd.Header
	if size > x.limits.Body || encoding == "zstd" && frame.Decode(wire) == nil && frame.FrameContentSize > uint64(x.limits.Body) {
		return b, x.refuse(wire, x.tooLarge())
	} else if err != nil {
		return b, err
	}
	if err := x.reserve(&b, x.plain.forSize(size), size); err != nil {
		return b, err
	}
	b.bytes = make([]byte, size)
	err = x.decompress(encoding, wire, func(plain io.Reader) error {
		_, err := io.ReadFull(plain, b.bytes)
		return err
	})
	if err != nil {
		b.release()
	}
	return b, err
}

func (x *exchange) decompress(encoding string, wire []byte, use func(io.Reader) error) error {
	return x.work(func() error {
		switch encoding {
		case "gzip", "x-gzip":
			plain, err := gzip.NewReader(bytes.NewReader(wire))
			if err != nil {
				return err
			}
			return use(plain)
		case "zstd":
			// RFC 9659 asks every receiver to allow a window of 8 MB.
			plain, err := zstd.NewReader(bytes.NewReader(wire), zstd.WithDecoderConcurrency(1),
				zstd.WithDecoderMaxWindow(uint64(max(x.limits.Body, 8<<20))))
			if err != nil {
				return err
			}
			defer plain.Close()
			return use(plain)
		}
		return errors.New("not supported; use gzip, zstd or none")
	})
}
