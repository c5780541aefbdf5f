package segment

import (
	"math"

	"github.com/maypok86/otter/v2"

	"cairn/internal/ledger"
)

// A cacheKey names a part of a File, or a window of rows.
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

var (
	// fileCache holds what has been read of segments.
	fileCache = newCache(40 << 20)
	// rowCache holds unsealed rows, which every search reads. They have room of their own, so that
	// a search of a long trail does not push them out.
	rowCache = newCache(24 << 20)
	// printCache says which unsealed rows have matched their leaves. It has room for 260,000.
	printCache = newCache(4<<20 + 64<<10)
)

// newCache returns a cache of so many bytes, which favours what is used often.
func newCache(size uint64) *otter.Cache[cacheKey, cacheEntry] {
	return otter.Must(&otter.Options[cacheKey, cacheEntry]{
		MaximumWeight: size,
		Weigher: func(_ cacheKey, e cacheEntry) uint32 {
			const overhead = 256
			return uint32(min(e.size+overhead, math.MaxInt32))
		},
		Executor: func(work func()) { work() },
	})
}

// cached returns the value under key, and loads it if it is absent. Two requests may both load
// it, so that cancelling one cannot fail the other.
func cached[T any](key cacheKey, load func() (value T, size int, err error)) (T, error) {
	if entry, found := fileCache.GetIfPresent(key); found {
		return entry.value.(T), nil
	}
	value, size, err := load()
	if err == nil {
		fileCache.Set(key, cacheEntry{value: value, size: size})
	}
	return value, err
}
