// Package sieve lets a search pass over blocks of events that cannot match. For each block, a
// sieve has a bit for each run of four word characters in its events. It does no I/O.
package sieve

import (
	"bytes"
	"slices"
	"strconv"
	"unicode"

	"github.com/bits-and-blooms/bitset"
)

// letters maps each word character to its lower case, and anything else to zero. No JSON
// encoder needs to escape these, and no other character folds to one.
var letters = func() (table [256]byte) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789.-_") {
		table[c] = c
		table[byte(unicode.ToUpper(rune(c)))] = c
	}
	return table
}()

const (
	runLength = 4
	// A run falls into one of mostSlots slots. A sieve of few runs is folded to fewer.
	slotBits    = 17
	mostSlots   = 1 << slotBits
	fewestSlots = 512
	// bytesPerEvent is the most room that a sieve takes.
	bytesPerEvent = 20
)

func slotOf(run uint32) uint32 { return run * 0x9e3779b1 >> (32 - slotBits) }

// A Builder makes the sieve of consecutive blocks. The zero value is ready.
type Builder struct {
	// seen has a byte for each slot of the current block, because setting a byte is quicker than
	// setting a bit.
	seen   [mostSlots]byte
	blocks []*bitset.BitSet
}

// Add takes in some text of the current block.
func (b *Builder) Add(text []byte) {
	// The loop has no branch on the text, whose words are too short to predict. A run that holds
	// any other character goes to slot 0.
	var run, length uint32
	for _, c := range text {
		letter := uint32(letters[c])
		run = run<<8 | letter
		length++
		if letter == 0 {
			length = 0
		}
		slot := slotOf(run)
		if length < runLength {
			slot = 0
		}
		b.seen[slot] = 1
	}
	if escapesALetter(text) {
		for slot := range b.seen {
			b.seen[slot] = 1
		}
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

// EndBlock starts the next block.
func (b *Builder) EndBlock() {
	words := make([]uint64, mostSlots/64)
	for slot, seen := range &b.seen {
		words[slot/64] |= uint64(seen) << (slot % 64)
	}
	b.blocks = append(b.blocks, bitset.From(words))
	clear(b.seen[:])
}

// A Shape is the size of a sieve. The bits of one slot lie side by side, one for each block, so
// a search reads only a few bytes for each run that it asks about.
type Shape struct{ Slots, Blocks int }

// Finish returns the sieve of the blocks that have ended, which hold that many events.
func (b *Builder) Finish(events int) (Shape, []byte) {
	shape := Shape{Slots: fewestSlots, Blocks: len(b.blocks)}
	runs := 0
	for _, block := range b.blocks {
		runs += int(block.Count())
	}
	// With three slots for each run, over two thirds of the bits stay clear.
	for shape.Slots < mostSlots && shape.Slots*shape.Blocks < 3*runs && 2*shape.Slots*shape.Blocks <= 8*bytesPerEvent*events {
		shape.Slots *= 2
	}
	bits := make([]byte, shape.Slots*shape.Blocks/8)
	for i, block := range b.blocks {
		for slot := range block.EachSet() {
			bit := shape.firstBit(uint32(slot)) + i
			bits[bit/8] |= 1 << (bit % 8)
		}
	}
	return shape, bits
}

// firstBit relies on the number of slots being a power of two.
func (s Shape) firstBit(slot uint32) int { return (int(slot) & (s.Slots - 1)) * s.Blocks }

// mostRuns is how many runs a search asks about. More would rule out hardly any further block.
const mostRuns = 24

// MayHold reports, for each block, whether it may hold all the words, in any case. It calls read
// for the few parts of the sieve that it needs.
func (s Shape) MayHold(words []string, read func(offset, length int) ([]byte, error)) ([]bool, error) {
	possible := slices.Repeat([]bool{true}, s.Blocks)
	for _, slot := range slotsOf(words) {
		first := s.firstBit(slot)
		bits, err := read(first/8, (first%8+s.Blocks+7)/8)
		if err != nil {
			return nil, err
		}
		for block := range possible {
			bit := first%8 + block
			possible[block] = possible[block] && bits[bit/8]&(1<<(bit%8)) != 0
		}
		if !slices.Contains(possible, true) {
			break
		}
	}
	return possible, nil
}

// slotsOf returns the slots of the runs in the words. Of very many, it keeps some from everywhere.
func slotsOf(words []string) (slots []uint32) {
	for _, word := range words {
		var run, length uint32
		for i := range len(word) {
			letter := uint32(letters[word[i]])
			run = run<<8 | letter
			length++
			if letter == 0 {
				length = 0
			}
			if length >= runLength {
				slots = append(slots, slotOf(run))
			}
		}
	}
	slices.Sort(slots)
	slots = slices.Compact(slots)
	return slots[:min(len(slots), mostRuns)]
}
