package store_test

import (
	"testing"

	"cairn/internal/store"
)

func FuzzArrivals(f *testing.F) {
	month := store.MonthOfArrivals{0: {1, 0, 300}, 30: {store.Unauthenticated: 1 << 40}}
	if got := store.ReadArrivals(month.Bytes()); got != month {
		f.Fatalf("got %v", got)
	}
	for _, seed := range []string{string(month.Bytes()), "", "\x1f\x00\x01", "\x00\x04\x01", "\x00\x00\x80"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		if month := store.ReadArrivals(b); store.ReadArrivals(month.Bytes()) != month {
			t.Errorf("%v does not survive writing", month)
		}
	})
}
