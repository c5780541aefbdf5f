package jsonspan

import (
	"iter"
	"strings"
)

// Measure returns the length of the value that starts b. If there is none, ok is false, and
// the length is that of what was read before it went wrong.
func Measure(b []byte) (length int, ok bool) {
	length, err := measure(b)
	return length, err == nil
}

// ElementsAt yields the offset in doc and the value of each element of the array that starts
// at doc[start].
func ElementsAt(doc []byte, start int) iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		r := newReader(doc[start:])
		defer r.release()
		if _, err := r.ReadToken(); err != nil {
			return
		}
		for r.PeekKind() != ']' {
			element, err := r.ReadValue()
			if err != nil || !yield(start+r.offset()-len(element), Value(element)) {
				return
			}
		}
	}
}

// ArrayAt returns the offset of the array that path leads to through objects. What is left of
// the path may also be one name with dots.
func ArrayAt(doc []byte, path []string) (start int, ok bool) {
	whole := strings.Join(path, ".")
	_ = Members(doc, func(name string, at int, v Value) {
		switch {
		case name == whole && v.Kind() == '[':
			start, ok = at, true
		case name == path[0] && len(path) > 1:
			if inner, found := ArrayAt(v, path[1:]); found {
				start, ok = at+inner, true
			}
		}
	})
	return start, ok
}
