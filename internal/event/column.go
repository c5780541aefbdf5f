package event

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// MaxColumn is the most bytes in any column but text. It keeps every index
// entry under PostgreSQL's limit of about 2,700 bytes.
const MaxColumn = 1024

// A Column is one of an event's string fields, under the name that the API,
// the query language, the tables and the leaf all use.
type Column struct {
	Name  string
	Field func(*Event) *string
}

// Columns lists the string fields in display order.
var Columns = []Column{
	{"source", func(e *Event) *string { return &e.Source }},
	{"sender", func(e *Event) *string { return &e.Sender }},
	{"id", func(e *Event) *string { return &e.ID }},
	{"type", func(e *Event) *string { return &e.Type }},
	{"actor", func(e *Event) *string { return &e.Actor }},
	{"auid", func(e *Event) *string { return &e.AUID }},
	{"uid", func(e *Event) *string { return &e.UID }},
	{"session", func(e *Event) *string { return &e.Session }},
	{"exe", func(e *Event) *string { return &e.Exe }},
	{"ip", func(e *Event) *string { return &e.IP }},
	{"target", func(e *Event) *string { return &e.Target }},
	{"outcome", func(e *Event) *string { return &e.Outcome }},
	{"text", func(e *Event) *string { return &e.Text }},
}

// Stored returns value as this column holds it: text whole, the others bounded.
func (c Column) Stored(value string) string {
	if c.Name == "text" {
		return Clean(value)
	}
	return Bound(value)
}

// MakeSafe rewrites the columns so that no content can fail an insert.
func (e *Event) MakeSafe() {
	for _, c := range Columns {
		field := c.Field(e)
		*field = c.Stored(*field)
	}
}

// Clean replaces each NUL and each byte that is not UTF-8 with U+FFFD.
func Clean(s string) string {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r == 0 {
			return utf8.RuneError
		}
		return r
	}, s)
}

// Bound cleans s and fits it into MaxColumn bytes. A longer value ends in "…"
// and a hash of the whole, so that values which differ anywhere stay distinct.
func Bound(s string) string {
	s = Clean(s)
	if len(s) <= MaxColumn {
		return s
	}
	sum := sha256.Sum256([]byte(s))
	suffix := hex.EncodeToString(sum[:8])
	return Shorten(s, MaxColumn-len(suffix)) + suffix
}

// Shorten fits s into limit bytes, ending it with "…" if it had to cut and
// there is room. It never cuts a character.
func Shorten(s string, limit int) string {
	const mark = "…"
	if len(s) <= limit {
		return s
	}
	if limit < len(mark) {
		return ""
	}
	end := limit - len(mark)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + mark
}
