package auditd

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// A writer appends JSON. It exists because reflecting over an event's maps takes
// longer than all the decoding. Each value is followed by a comma, which close
// takes back. An empty name means an element of an array.
type writer struct{ out []byte }

func quote[T string | []byte](dst []byte, text T) []byte {
	// The only error is invalid UTF-8, which has been replaced.
	dst, _ = jsontext.AppendQuote(dst, text)
	return append(dst, ',')
}

func (w *writer) name(name string) {
	if name != "" {
		w.out = quote(w.out, name)
		w.out[len(w.out)-1] = ':'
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
	keys := make([]string, 0, 32)
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	w.open(name, '{')
	for _, key := range keys {
		w.text(key, m[key])
	}
	w.close('}')
}

func (w *writer) optional(name string, m map[string]string) {
	if len(m) > 0 {
		w.object(name, m)
	}
}

// value takes the library's structs of strings, which always encode.
func (w *writer) value(name string, v any) {
	encoded, _ := json.Marshal(v)
	w.name(name)
	w.out = append(append(w.out, encoded...), ',')
}
