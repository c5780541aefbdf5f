package auditd

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// A writer appends JSON. It exists because reflecting over an event takes longer
// than all the decoding. Each value is followed by a comma, which close takes
// back. A name is one that needs no escape, and empty for an element of an array.
type writer struct {
	out []byte
	// orders holds the sorted keys of the last map of each shape. The next most
	// likely has the same, which spares walking and sorting it.
	orders map[shape][]string
}

type shape struct {
	name string
	size int
}

// plain is true of the bytes that no JSON encoder escapes.
var plain = func() (plain [256]bool) {
	for c := ' '; c <= '~'; c++ {
		plain[c] = c != '"' && c != '\\' && c != '<' && c != '>' && c != '&'
	}
	return plain
}()

// plainRun counts the plain bytes with which text starts.
func plainRun[T string | []byte](text T) int {
	for i := range len(text) {
		if !plain[text[i]] {
			return i
		}
	}
	return len(text)
}

// quote itself escapes only what nearly every record has.
func quote[T string | []byte](dst []byte, text T) []byte {
	out := dst
	out = append(out, '"')
	for rest := text; ; {
		n := plainRun(rest)
		out = append(out, rest[:n]...)
		switch {
		case n == len(rest):
			return append(out, '"', ',')
		case rest[n] == '"':
			out = append(out, `\"`...)
		case rest[n] == 0x1d:
			out = append(out, `\u001d`...)
		default:
			// The only error is invalid UTF-8, which has been replaced.
			out, _ = jsontext.AppendQuote(out[:len(dst)], text)
			return append(out, ',')
		}
		rest = rest[n+1:]
	}
}

func (w *writer) name(name string) {
	if name != "" {
		w.out = append(append(append(w.out, '"'), name...), '"', ':')
	}
}

func (w *writer) open(name string, bracket byte) {
	w.name(name)
	w.out = append(w.out, bracket)
}

func (w *writer) close(bracket byte) {
	if w.out[len(w.out)-1] == ',' {
		w.out = w.out[:len(w.out)-1]
	}
	w.out = append(w.out, bracket, ',')
}

func (w *writer) text(name, value string) {
	w.name(name)
	w.out = quote(w.out, value)
}

func (w *writer) number(name string, n uint32) {
	w.name(name)
	w.out = append(strconv.AppendUint(w.out, uint64(n), 10), ',')
}

func (w *writer) object(name string, m map[string]string) {
	w.open(name, '{')
	if s := (shape{name, len(m)}); !w.members(m, w.orders[s]) {
		keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
		slices.Sort(keys)
		w.members(m, keys)
		if len(keys) <= 64 {
			w.orders[s] = keys
		}
	}
	w.close('}')
}

// members writes nothing unless keys are exactly m's.
func (w *writer) members(m map[string]string, keys []string) bool {
	out := w.out
	for _, key := range keys {
		value, ok := m[key]
		if !ok {
			return false
		}
		out = quote(out, key)
		out[len(out)-1] = ':'
		out = quote(out, value)
	}
	w.out = out
	return len(keys) == len(m)
}

func (w *writer) optional(name string, m map[string]string) {
	if len(m) > 0 {
		w.object(name, m)
	}
}

// value takes strings and the library's structs of them, which always encode.
func (w *writer) value(name string, v any) {
	encoded, _ := json.Marshal(v)
	w.name(name)
	w.out = append(append(w.out, encoded...), ',')
}

// field writes a string of a struct as value would, unless it is empty.
func (w *writer) field(name, value string) {
	if plainRun(value) < len(value) {
		w.value(name, value)
	} else if value != "" {
		w.name(name)
		w.out = append(append(append(w.out, '"'), value...), '"', ',')
	}
}

// list writes a slice of a struct as value would, unless it is empty.
func (w *writer) list(name string, values []string) {
	if len(values) == 0 {
		return
	}
	w.open(name, '[')
	for _, value := range values {
		w.field("", value)
		if value == "" {
			w.text("", "")
		}
	}
	w.close(']')
}
