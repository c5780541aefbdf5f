package frames

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cairn/internal/event"
)

func noise(size int) []byte {
	body := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(body[:size/2])
	return body
}

func from(packed []byte) func(event.Span) ([]byte, error) {
	return func(part event.Span) ([]byte, error) {
		b, _ := part.In(packed)
		return b, nil
	}
}

func TestRoundTripAroundFrameEdges(t *testing.T) {
	for _, size := range []int{0, 1, Size - 1, Size, Size + 1, 2*Size + 5} {
		body := noise(size)
		packed, index := Pack(body)
		if got, err := index.Unpack(nil, packed, size); err != nil || !bytes.Equal(got, body) {
			t.Fatalf("size %d: %v", size, err)
		}
		edges := []int{0, 1, Size - 1, Size, Size + 1, size}
		for _, start := range edges {
			for _, end := range edges {
				span := event.Span{Start: start, Length: end - start}
				want, inside := span.In(body)
				if got, err := index.Read(span, size, from(packed)); errors.Is(err, ErrDamaged) == inside || !bytes.Equal(got, want) {
					t.Errorf("size %d, %+v: %d bytes, %v", size, span, len(got), err)
				}
			}
		}
	}
}

func TestReadNeedsOnlyItsFrame(t *testing.T) {
	body := noise(3 * Size)
	packed, index := Pack(body)
	clear(packed[:index.offset(1)])
	got, err := index.Read(event.Span{Start: Size, Length: 9}, len(body), from(packed[:index.offset(2)]))
	if err != nil || !bytes.Equal(got, body[Size:Size+9]) {
		t.Errorf("%x, %v", got, err)
	}
}

func TestDamage(t *testing.T) {
	const size = Size + 100
	packed, index := Pack(noise(size))
	flipped := slices.Clone(packed)
	flipped[100] ^= 1
	for name, c := range map[string]struct {
		index  Index
		packed []byte
		size   int
	}{
		"a flipped bit":      {index, flipped, size},
		"a cut body":         {index, packed[:len(packed)-1], size},
		"no index":           {nil, packed, size},
		"a reversed index":   {slices.Concat(index[4:], index[:4]), packed, size},
		"a smaller size":     {index, packed, size - 1},
		"a larger size":      {index, packed, size + 1},
		"a negative size":    {index, packed, -1},
		"a terabyte of size": {make(Index, 4<<20), nil, 1 << 40},
	} {
		if _, err := c.index.Unpack(nil, c.packed, c.size); !errors.Is(err, ErrDamaged) {
			t.Errorf("Unpack with %s: %v", name, err)
		}
		if _, err := c.index.Read(event.Span{Length: c.size}, c.size, from(c.packed)); !errors.Is(err, ErrDamaged) {
			t.Errorf("Read with %s: %v", name, err)
		}
	}
	for _, span := range []event.Span{{Start: math.MaxInt, Length: 9}, {Start: 9, Length: math.MaxInt}, {Start: -1, Length: 9}} {
		if _, err := index.Read(span, size, from(packed)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%+v: %v", span, err)
		}
	}
}
