package auditd

import (
	"encoding/hex"
	"iter"
	"strings"
)

// A field is one name=value of a record.
type field struct {
	name, value string
	quoted      bool
}

// cutEnriched parts a record from the names that auditd's ENRICHED format adds.
func cutEnriched(body string) (own, enriched string) {
	// Searching forwards is many times faster, and a second separator is rare.
	own, enriched, _ = strings.Cut(body, "\x1d")
	if !strings.Contains(enriched, "\x1d") {
		return own, enriched
	}
	i := strings.LastIndexByte(body, 0x1d)
	return body[:i], body[i+1:]
}

// fields yields a record's fields in order, and those of a program's msg='…' in
// its place. A quoted value has no escapes: whatever would need one is in hex.
func fields(body string) iter.Seq[field] {
	return func(yield func(field) bool) {
		inner := false
		for body != "" {
			end := 0
			for end < len(body) && body[end] != '=' && body[end] != ' ' {
				end++
			}
			if end == len(body) {
				return
			}
			f, named := field{name: body[:end]}, body[end] == '='
			body = body[end+1:]
			if !named {
				continue
			}
			switch {
			case !inner && f.name == "msg" && strings.HasPrefix(body, "'"):
				inner, body = true, strings.TrimSuffix(strings.TrimRight(body[1:], " "), "'")
				continue
			case strings.HasPrefix(body, `"`):
				f.value, body, _ = strings.Cut(body[1:], `"`)
				f.quoted = true
			case f.name == "op":
				f.value, body = cutPhrase(body)
			default:
				f.value, body, _ = strings.Cut(body, " ")
			}
			if inner && !f.quoted {
				// Old PAM writes "(hostname=?, addr=?, terminal=cron res=success)".
				f.name, f.value = strings.TrimPrefix(f.name, "("), strings.TrimRight(f.value, ",'")
				if f.name == "res" {
					f.value = strings.TrimSuffix(f.value, ")")
				}
			}
			if isName(f.name) && !yield(f) {
				return
			}
		}
	}
}

// isName leaves out the debris of free text, which stays in the raw line.
func isName(name string) bool {
	for i := range len(name) {
		if name[i] < '-' || name[i] > 'z' {
			return false
		}
	}
	return name != ""
}

// cutPhrase takes every word before the next field, as in "op=adding user id=7".
func cutPhrase(body string) (phrase, rest string) {
	next := strings.IndexByte(body, '=')
	if next < 0 {
		return body, ""
	}
	if space := strings.LastIndexByte(body[:next], ' '); space >= 0 {
		return strings.TrimRight(body[:space], " "), body[space:]
	}
	phrase, rest, _ = strings.Cut(body, " ")
	return phrase, rest
}

// absent is true of the ways in which a record says that it has no value.
func (f field) absent() bool {
	return f.value == "" || !f.quoted && (f.value == "?" || f.value == "(null)")
}

// decoded is the value of a field that is either quoted or in hex.
func (f field) decoded() string {
	// The kernel's hex is in upper case.
	if !f.quoted && !strings.ContainsFunc(f.value, func(c rune) bool { return c > 'F' }) {
		if plain, err := hex.DecodeString(f.value); err == nil {
			return string(plain)
		}
	}
	return f.value
}
