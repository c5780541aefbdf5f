// Package index makes and reads the parts of a segment's index. Everything in it is derived from
// the events, so its format carries no promise. It does no I/O.
package index

import (
	"encoding/json"

	"github.com/klauspost/compress/zstd"
)

// Neither constructor can fail with these options.
var (
	encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false))
	decoder, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(256<<20))
)

// Encode returns the stored form of a part that is kept as JSON.
func Encode(part any) []byte {
	plain, _ := json.Marshal(part) // The parts hold only numbers, bytes and valid text.
	return encoder.EncodeAll(plain, nil)
}

// Decode undoes Encode. size is about how much memory the part takes.
func Decode[T any](stored []byte) (part *T, size int, err error) {
	plain, err := decoder.DecodeAll(stored, nil)
	if err != nil {
		return nil, 0, err
	}
	part = new(T)
	return part, 3 * len(plain), json.Unmarshal(plain, part)
}

// A Place is where a part lies in the index file. The zero Place is that of no part.
type Place struct {
	Offset int64 `json:"o"`
	Length int64 `json:"l"`
}
