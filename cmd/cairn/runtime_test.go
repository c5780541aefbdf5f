package main

import "testing"

func TestGarbageDoesNotDoubleALargeHeap(t *testing.T) {
	for live, want := range map[uint64]int{0: 2400, 48 << 20: 200, 192 << 20: 50, 8 << 30: 25} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d bytes live: GOGC %d, want %d", live, got, want)
		}
	}
}
