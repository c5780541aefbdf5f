package ledger

import (
	"bytes"
	"testing"
)

func TestASealWithoutItsNonceKeepsOnlyTheOtherSalts(t *testing.T) {
	whole := Seal{Nonce: []byte("0123456789abcdef"), Hash: Hash{1}}
	once := whole.WithoutNonce(7, 11, func(position int64) bool { return position == 8 })
	twice := once.WithoutNonce(7, 11, func(position int64) bool { return position == 10 })
	for position := int64(5); position < 13; position++ {
		var want Hash
		if position == 7 || position == 9 {
			want = whole.Salt(position)
		}
		if got := twice.Salt(position); got != want {
			t.Errorf("position %d has the salt %v, want %v", position, got, want)
		}
	}
	if twice.Hash != whole.Hash || bytes.Contains(twice.Nonce, whole.Nonce) {
		t.Errorf("got %+v", twice)
	}
}
