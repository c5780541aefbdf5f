package main

import "runtime"

// tuneForServing sets Go's runtime up for ingest, and returns ballast to keep alive.
//
// Ballast is never touched, so it takes no memory. It makes the collector wait for that much
// more garbage: the heap is small beside what passes through it. A higher GOGC would also
// multiply a large heap, and a memory limit would stall a server that needs more.
func tuneForServing() (ballast []byte) {
	// Hashing and parsing keep every processor busy. Without spare ones, the writer
	// waits up to 10 ms to hear each of the database's answers.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
	return make([]byte, 64<<20)
}
