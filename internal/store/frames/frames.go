// Package frames compresses a delivery's body as independent zstd frames, so
// that reading one event costs one frame. Joined, the frames are an ordinary
// zstd stream.
package frames

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/klauspost/compress/zstd"

	"cairn/internal/event"
)

// Size is the number of plain bytes in every frame but the last. Stored bodies
// depend on it.
const Size = 1 << 20

// ErrDamaged means that stored bytes are not what Pack made.
var ErrDamaged = errors.New("the stored bytes do not decompress")

// A body is kept in this form only until it is sealed, so speed counts for more than size.
// Neither constructor can fail with these options.
var (
	encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(Size))
	decoder, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(4*Size), zstd.WithDecodeAllCapLimit(true))
)

// An Index holds the offset at which each frame ends, as big-endian uint32.
type Index []byte

func (x Index) frames() int { return len(x) / 4 }

func (x Index) offset(frame int) int {
	if frame == 0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(x[4*(frame-1):]))
}

// fits reports whether x could be the index of a body of size bytes. Both come
// from the database, so they are checked before they size or index anything.
func (x Index) fits(size int) bool {
	return size >= 0 && size <= math.MaxInt32 && len(x) == 4*((size+Size-1)/Size)
}

// Pack compresses body. Neither result is nil.
func Pack(body []byte) (packed []byte, index Index) {
	packed, index = make([]byte, 0, len(body)/16+64), Index{}
	for plain := range slices.Chunk(body, Size) {
		packed = encoder.EncodeAll(plain, packed)
		index = binary.BigEndian.AppendUint32(index, uint32(len(packed)))
	}
	return packed, index
}

// Unpack returns the whole body, which has size bytes. It reuses buffer if that
// is large enough.
func (x Index) Unpack(buffer, packed []byte, size int) ([]byte, error) {
	if !x.fits(size) {
		return nil, ErrDamaged
	}
	body, err := x.unpack(slices.Grow(buffer[:0], size), packed, 0, x.frames())
	if err == nil && len(body) != size {
		return nil, ErrDamaged
	}
	return body, err
}

// Read returns a span of a body of size bytes. It calls fetch once, for the part
// of the packed body that holds the span.
func (x Index) Read(span event.Span, size int, fetch func(event.Span) ([]byte, error)) ([]byte, error) {
	if !x.fits(size) || !span.Fits(size) {
		return nil, ErrDamaged
	}
	if span.Length == 0 {
		return []byte{}, nil
	}
	first, end := span.Start/Size, (span.End()+Size-1)/Size
	if x.offset(end) < x.offset(first) {
		return nil, ErrDamaged
	}
	packed, err := fetch(event.Span{Start: x.offset(first), Length: x.offset(end) - x.offset(first)})
	if err != nil {
		return nil, err
	}
	plain, err := x.unpack(make([]byte, 0, min((end-first)*Size, size)), packed, first, end)
	if err != nil {
		return nil, err
	}
	bytes, ok := event.Span{Start: span.Start - first*Size, Length: span.Length}.In(plain)
	if !ok {
		return nil, ErrDamaged
	}
	return slices.Clone(bytes), nil
}

// unpack decompresses the frames from first up to, but not including, end, and appends them to
// plain. packed must hold exactly those frames. The capacity of plain bounds the result.
func (x Index) unpack(plain, packed []byte, first, end int) ([]byte, error) {
	if len(packed) != x.offset(end)-x.offset(first) {
		return nil, ErrDamaged
	}
	for n := first; n < end; n++ {
		frame, ok := event.Span{Start: x.offset(n) - x.offset(first), Length: x.offset(n+1) - x.offset(n)}.In(packed)
		if !ok || len(plain) != (n-first)*Size {
			return nil, ErrDamaged
		}
		var err error
		plain, err = decoder.DecodeAll(frame, plain)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	return plain, nil
}
