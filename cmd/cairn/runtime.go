package main

import "runtime"

// ballast is never touched, so it takes no memory. It makes the collector wait for that much
// more garbage: the heap is small beside what passes through it. A higher GOGC would also
// multiply a large heap, and a memory limit would stall a server that needs more.
var ballast []byte

// tuneForServing sets Go's runtime up for ingest.
func tuneForServing() {
	ballast = make([]byte, 64<<20)
	// Hashing and parsing keep every processor busy. Without spare ones, the writer
	// waits up to 10 ms to hear each of the database's answers.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 2)
}
