// Package terminal writes for a person at a terminal.
package terminal

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/term"
)

// Safe spells out each character that could move the cursor, start an escape
// sequence or reorder a line, so that a sender's text stays text.
func Safe(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// A Progress is one line that is rewritten in place. Off a terminal it is silent.
type Progress struct {
	out   *os.File
	shown time.Time
}

// NewProgress shows progress on out.
func NewProgress(out *os.File) *Progress {
	if !term.IsTerminal(int(out.Fd())) {
		out = nil
	}
	return &Progress{out: out}
}

// Show replaces the line, at most ten times a second.
func (p *Progress) Show(format string, args ...any) {
	if p.out != nil && time.Since(p.shown) > 100*time.Millisecond {
		p.shown = time.Now()
		fmt.Fprint(p.out, "\r\x1b[K", Safe(fmt.Sprintf(format, args...)))
	}
}

// Clear removes the line.
func (p *Progress) Clear() {
	if p.out != nil {
		fmt.Fprint(p.out, "\r\x1b[K")
	}
}

// SafeJSON is Safe for compact JSON, whose value it leaves as it is.
func SafeJSON(doc []byte) []byte {
	unsafe := func(r rune) bool { return !unicode.IsGraphic(r) }
	var out []byte
	for i := bytes.IndexFunc(doc, unsafe); i >= 0; i = bytes.IndexFunc(doc, unsafe) {
		r, size := utf8.DecodeRune(doc[i:])
		out = append(out, doc[:i]...)
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
		doc = doc[i+size:]
	}
	if out == nil {
		return doc
	}
	return append(out, doc...)
}
