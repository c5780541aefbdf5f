package segment

import (
	"math"

	"github.com/maypok86/otter/v2"

	"cairn/internal/ledger"
)

// cacheSize is the memory that a process gives to what it has read, checked and decoded.
const cacheSize = 48 << 20

// A cacheKey names something that never changes.
type cacheKey struct {
	// origin is the Origin of a File, or the Reader of some rows.
	origin any
	// file and directory are the signed hashes of a File.
	file, directory ledger.Hash
	// what says what sort of thing it is, and group and number which one.
	what          string
	group, number int64
}

type cacheEntry struct {
	value any
	size  int
}

// cache favours what is used often, so one pass over a large trail does not empty it.
var cache = otter.Must(&otter.Options[cacheKey, cacheEntry]{
	MaximumWeight: cacheSize,
	Weigher: func(_ cacheKey, e cacheEntry) uint32 {
		const overhead = 256
		return uint32(min(e.size+overhead, math.MaxInt32))
	},
	Executor: func(work func()) { work() },
})

// cached returns the value under key, and loads it if it is absent. Two requests may both load
// it, so that cancelling one cannot fail the other.
func cached[T any](key cacheKey, load func() (value T, size int, err error)) (T, error) {
	if entry, found := cache.GetIfPresent(key); found {
		return entry.value.(T), nil
	}
	value, size, err := load()
	if err == nil {
		cache.Set(key, cacheEntry{value: value, size: size})
	}
	return value, err
}
