package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneForServing sets Go's runtime up for ingest.
func tuneForServing() {
	// Hashing and parsing keep every processor busy. Without spare ones, the writer
	// waits up to 10 ms to hear each of the database's answers.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		paceCollector()
	}
}

// paceCollector sets GOGC and the memory limit, now and after each collection. No fixed values
// suit both a heap that is small beside what passes through it and one full of large bodies.
func paceCollector() {
	const heap = "/memory/classes/heap/"
	m := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"},
		{Name: heap + "objects:bytes"}, {Name: heap + "free:bytes"}, {Name: heap + "released:bytes"},
	}
	metrics.Read(m)
	overhead := m[1].Value.Uint64() - m[2].Value.Uint64() - m[3].Value.Uint64() - m[4].Value.Uint64()
	percent, limit := pace(m[0].Value.Uint64(), overhead)
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// pace allows 96 MiB of garbage, or a quarter of the live heap if that is more. The limit
// is just above that, so that the holes which large bodies leave go back to the system at once.
func pace(live, overhead uint64) (percent int, limit int64) {
	const smallestHeap, holes = 4 << 20, 16 << 20
	garbage := max(96<<20, live/4)
	return int(100 * garbage / max(live, smallestHeap)), int64(overhead + live + garbage + holes)
}
