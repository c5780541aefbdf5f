package main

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
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
}

// paceCollector sets GOGC, now and after each collection. No fixed value suits both a heap
// that is small beside what passes through it and one that is full of large bodies, and a
// memory limit would stall a server that needs more.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// gcPercent allows 96 MiB of garbage, or a quarter of the live heap if that is more.
func gcPercent(live uint64) int {
	const garbage, smallestHeap = 96 << 20, 4 << 20
	return int(max(25, 100*garbage/max(live, smallestHeap)))
}
