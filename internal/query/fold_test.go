package query

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestFold(t *testing.T) {
	for s, want := range map[string]string{
		"": "", "Rm -RF @[`{": "rm -rf @[`{", "été": "ÉtÉ", "σςΣ": "ΣΣΣ", "\u212aſİı": "\u212aſİı", "A\x00\xffB": "a\uFFFD\uFFFDb",
	} {
		if got := Fold(s); got != want {
			t.Errorf("Fold(%q) = %q, want %q", s, got, want)
		}
	}
}

func TestUnfoldedInvertsFoldForEveryCharacter(t *testing.T) {
	for r := rune(utf8.RuneSelf); r <= unicode.MaxRune; r++ {
		if unicode.SimpleFold(r) == r {
			continue
		}
		folded := Fold(string(r))
		if folded[0] < utf8.RuneSelf || Fold(folded) != folded || !strings.EqualFold(folded, string(r)) {
			t.Fatalf("%q folds to %q", r, folded)
		}
		from, to := Unfolded("k" + folded + folded)
		sources := []rune(from)
		if to != strings.Repeat(folded, len(sources)) || Fold(from) != to || slices.Contains(sources, r) == (folded == string(r)) {
			t.Fatalf("Unfolded(%q) = %q, %q, for %q", folded, from, to, r)
		}
	}
	if from, to := Unfolded(Fold("été σ")); from != "éςσ" || to != "ÉΣΣ" {
		t.Errorf("got %q, %q", from, to)
	}
}

// Fold takes eight plain bytes at a time, so each byte is tried at each place among others.
func TestFoldAgreesWithFoldingEachCharacter(t *testing.T) {
	foldOne := func(r rune) rune {
		switch {
		case r == 0:
			return utf8.RuneError
		case r < utf8.RuneSelf:
			return unicode.ToLower(r)
		}
		return foldWide(r)
	}
	for _, around := range []string{"@AZ[`az{\x7f\x01MmZZAA@[q", "ABCDEFGéHIJKLMNOPQR"} {
		for at := range len(around) {
			for c := range 256 {
				text := []byte(around)
				text[at] = byte(c)
				want := []rune(string(text))
				for i, r := range want {
					want[i] = foldOne(r)
				}
				if got := Fold(string(text)); got != string(want) {
					t.Fatalf("Fold(%q) = %q, want %q", text, got, string(want))
				}
			}
		}
	}
}
