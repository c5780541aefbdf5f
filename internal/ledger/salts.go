package ledger

import (
	"crypto/sha256"
	"encoding/binary"
)

// With a delivery's nonce, its hash and the leaf of an erased event would each confirm a guess
// at that event. The other leaves need only their own salts. So a redaction stores those in
// the nonce's place: the first position in 8 bytes, and then a salt for each position from it.
// That is always longer than a nonce.
const saltsStart = 8

// WithoutNonce returns a Seal that gives the same salts as s for the positions from first up
// to, but not including, end. It gives a zero salt for those that are erased.
func (s Seal) WithoutNonce(first, end int64, erased func(position int64) bool) Seal {
	salts := binary.BigEndian.AppendUint64(nil, uint64(first))
	for position := first; position < end; position++ {
		var salt Hash
		if !erased(position) {
			salt = s.Salt(position)
		}
		salts = append(salts, salt[:]...)
	}
	return Seal{Nonce: salts, Hash: s.Hash}
}

func (s Seal) listedSalt(position int64) Hash {
	index := position - int64(binary.BigEndian.Uint64(s.Nonce))
	salts := s.Nonce[saltsStart:]
	if index < 0 || index >= int64(len(salts)/sha256.Size) {
		return Hash{}
	}
	return Hash(salts[index*sha256.Size:])
}
