// Package sieve lets a search pass over blocks of events that cannot match. A sieve has
// a bit for each run of four word characters in a block's columns and bytes. It does no I/O.
package sieve

import (
	"bytes"
	"strconv"

	"cairn/internal/event"
)

// Stored sieves depend on these sizes, and on letters and bit.
const (
	// Block is how many positions a sieve covers.
	Block = 1024
	// Size is its length in bytes.
	Size = 8192
)

// letters maps each word character to its lower case, and anything else to zero. No JSON
// encoder needs to escape these, and no other character folds to one.
var letters = func() (table [256]byte) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789.-_") {
		table[c], table[bytes.ToUpper([]byte{c})[0]] = c, c
	}
	return table
}()

func bit(run uint32) uint16 { return uint16(run * 0x9e3779b1 >> 16) }

// A Sieve describes some of the events of one block.
type Sieve struct {
	// Block is a position divided by the constant of that name.
	Block int64
	Bits  []byte
	// These bound the two clocks, inclusively.
	FirstOccurred, LastOccurred, FirstReceived, LastReceived event.Time
}

// New returns the sieve of no events.
func New(block int64) *Sieve {
	return &Sieve{block, make([]byte, Size), event.MaxTime, event.MinTime, event.MaxTime, event.MinTime}
}

// Add takes in an event.
func (s *Sieve) Add(e *event.Event, raw []byte) {
	s.span(e.OccurredAt, e.OccurredAt, e.ReceivedAt, e.ReceivedAt)
	bits := (*[Size]byte)(s.Bits)
	for _, c := range event.Columns {
		add(bits, *c.Field(e))
	}
	add(bits, raw)
	if escapesALetter(raw) {
		copy(s.Bits, bytes.Repeat([]byte{0xff}, Size))
	}
}

func (s *Sieve) span(firstOccurred, lastOccurred, firstReceived, lastReceived event.Time) {
	s.FirstOccurred, s.LastOccurred = min(s.FirstOccurred, firstOccurred), max(s.LastOccurred, lastOccurred)
	s.FirstReceived, s.LastReceived = min(s.FirstReceived, firstReceived), max(s.LastReceived, lastReceived)
}

// add has no branch on the text, whose words are too short to predict. It also sets bits
// for the runs that hold another character, as a zero, which no probe asks for.
func add[T string | []byte](bits *[Size]byte, text T) {
	var run uint32
	for i := range len(text) {
		run = run<<8 | uint32(letters[text[i]])
		n := bit(run)
		bits[n>>3] |= 1 << (n & 7)
	}
}

// escapesALetter reports whether a JSON string may hold a word that its bytes do not.
func escapesALetter(raw []byte) bool {
	for {
		_, rest, found := bytes.Cut(raw, []byte(`\u00`))
		if !found || len(rest) < 2 {
			return false
		}
		if c, err := strconv.ParseUint(string(rest[:2]), 16, 8); err == nil && letters[c] != 0 {
			return true
		}
		raw = rest
	}
}

// Merge takes in the events of another sieve of the block.
func (s *Sieve) Merge(other *Sieve) {
	s.span(other.FirstOccurred, other.LastOccurred, other.FirstReceived, other.LastReceived)
	for i, b := range other.Bits {
		s.Bits[i] |= b
	}
}

// Covers reports whether s lets through all that other does. One of the wrong size lets
// through every word.
func (s *Sieve) Covers(other *Sieve) bool {
	for i := 0; len(s.Bits) == Size && i < Size; i++ {
		if other.Bits[i]&^s.Bits[i] != 0 {
			return false
		}
	}
	return s.FirstOccurred <= other.FirstOccurred && other.LastOccurred <= s.LastOccurred &&
		s.FirstReceived <= other.FirstReceived && other.LastReceived <= s.LastReceived
}
