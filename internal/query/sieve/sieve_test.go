package sieve

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// sieveOf makes a block of each text, and returns a way to ask about them.
func sieveOf(t *testing.T, events int, texts ...string) func(words ...string) []bool {
	var b Builder
	for _, text := range texts {
		b.Add([]byte(text))
		b.EndBlock()
	}
	shape, bits := b.Finish(events)
	return func(words ...string) []bool {
		possible, err := shape.MayHold(words, func(offset, length int) ([]byte, error) { return bits[offset:][:length], nil })
		if err != nil {
			t.Fatal(err)
		}
		return possible
	}
}

func TestABlockThatHoldsAWordIsNeverRuledOut(t *testing.T) {
	const alphabet = "abcXYZ019.-_ \"\\\x00\xff"
	random := rand.New(rand.NewPCG(1, 1))
	for blocks := 1; blocks <= 19; blocks++ {
		texts := make([]string, blocks)
		for i := range texts {
			text := make([]byte, 200+random.IntN(2000))
			for at := range text {
				text[at] = alphabet[random.IntN(len(alphabet))]
			}
			texts[i] = string(text)
		}
		mayHold := sieveOf(t, 1<<random.IntN(16), texts...)
		for range 200 {
			block := random.IntN(blocks)
			word := texts[block][random.IntN(100):][:random.IntN(100)]
			if !mayHold(word, strings.ToUpper(word), strings.ToLower(word))[block] {
				t.Fatalf("block %d of %d holds %q", block, blocks, word)
			}
		}
	}
}

func TestBlocksThatLackAWordAreRuledOut(t *testing.T) {
	mayHold := sieveOf(t, 4096, "a Zebra", "a horse", "zebra horse", `"\u007aebra"`)
	for words, want := range map[string][]bool{
		"zebra":       {true, false, true, true},
		"zebra HORSE": {false, false, true, true},
		"okapi":       {false, false, false, true},
		"ok":          {true, true, true, true},
	} {
		if got := mayHold(strings.Fields(words)...); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", words, got, want)
		}
	}
}
