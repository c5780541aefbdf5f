package api

import (
	"strings"
	"unicode"
)

// saysNothing reports whether a note would look empty to whoever reads the record. Control
// characters and those of no width count as blank, as spaces do.
func saysNothing(note string) bool {
	visible := func(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsSpace(r) }
	return !strings.ContainsFunc(note, visible)
}
