package cli

import "testing"

func TestGarbageDoesNotDoubleALargeHeap(t *testing.T) {
	for _, want := range []struct {
		liveMiB  uint64
		percent  int
		limitMiB int64
	}{{0, 2400, 122}, {48, 200, 170}, {192, 50, 314}, {8192, 25, 10266}} {
		if percent, limit := pace(want.liveMiB<<20, 10<<20); percent != want.percent || limit != want.limitMiB<<20 {
			t.Errorf("got GOGC %d and a limit of %d MiB, want %+v", percent, limit>>20, want)
		}
	}
}
