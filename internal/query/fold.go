package query

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Fold defines ignoring case: two strings are alike if they fold to the same.
// ASCII letters become lower case, and any other character becomes the smallest
// non-ASCII member of its unicode.SimpleFold orbit. Nothing else ever folds to
// ASCII, not even the Kelvin sign, so SQL can agree exactly in any locale: it
// lowers ASCII, and translates what Unfolded lists.
//
// NUL and invalid bytes become U+FFFD, as they do in columns.
func Fold(s string) string { return string(appendFolded(nil, []byte(s))) }

// Unfolded returns the arguments for SQL's translate() that fold a text as far
// as a search for needle can tell. Each character of from is non-ASCII and folds
// to the different character at the same place in to, which occurs in needle.
func Unfolded(needle string) (from, to string) {
	var sources, targets []rune
	for _, r := range needle {
		if r < utf8.RuneSelf || foldWide(r) != r || slices.Contains(targets, r) {
			continue
		}
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			if other >= utf8.RuneSelf {
				sources, targets = append(sources, other), append(targets, r)
			}
		}
	}
	return string(sources), string(targets)
}

func foldWide(r rune) rune {
	least := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if other >= utf8.RuneSelf {
			least = min(least, other)
		}
	}
	return least
}

// foldedASCII is zero for the bytes that need more than a look-up.
var foldedASCII = func() (table [256]byte) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = c
		if 'A' <= c && c <= 'Z' {
			table[c] += 'a' - 'A'
		}
	}
	return table
}()

// foldEight lowers eight bytes at once. plain is false if any of them is NUL or is not ASCII.
func foldEight(word uint64) (folded uint64, plain bool) {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	// Adding 0x80 - n to an ASCII byte sets its high bit exactly if the byte is n or more.
	fromA := word + (0x80-'A')*ones
	pastZ := word + (0x80-'Z'-1)*ones
	notNUL := word + (0x80-1)*ones
	capitals := fromA &^ pastZ & highBits
	return word | capitals>>2, (word|^notNUL)&highBits == 0
}

func appendFolded(dst, s []byte) []byte {
	for {
		dst = slices.Grow(dst, len(s))
		room, n := dst[len(dst):len(dst)+len(s)], 0
		for ; n+8 <= len(s); n += 8 {
			folded, plain := foldEight(binary.LittleEndian.Uint64(s[n:]))
			if !plain {
				break
			}
			binary.LittleEndian.PutUint64(room[n:], folded)
		}
		for ; n < len(s) && foldedASCII[s[n]] != 0; n++ {
			room[n] = foldedASCII[s[n]]
		}
		dst = dst[:len(dst)+n]
		if n == len(s) {
			return dst
		}
		r, size := utf8.DecodeRune(s[n:])
		if r == 0 {
			r = utf8.RuneError
		}
		dst, s = utf8.AppendRune(dst, foldWide(r)), s[n+size:]
	}
}
