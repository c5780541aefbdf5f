// Package jsonspan reads senders' JSON in place: one pass, no copy of the input,
// and values that are subslices of it.
//
// It is as lenient as an audit trail has to be. Strings may hold invalid UTF-8
// and lone surrogates, and an object may repeat a name, in which case the last
// one wins, as in jq and jsonb.
package jsonspan

import "iter"

// A Value is one JSON value exactly as written, or nil if it is absent.
type Value []byte

// Kind returns '"', '0' (any number), '{', '[', 't', 'f' or 'n', or 0 if v is
// absent.
func (v Value) Kind() byte {
	if len(v) == 0 {
		return 0
	}
	switch c := v[0]; c {
	case '"', '{', '[', 't', 'f', 'n':
		return c
	}
	return '0'
}

// Text returns a string without its quotes and escapes, with U+FFFD for each
// invalid byte and lone surrogate. A number, true or false comes back as
// written, so no digit is lost. Anything else is "".
func (v Value) Text() string { return v.text(replaceFlaws) }

// Exact is Text for identities: strings that differ never give the same result,
// even if they differ only where they are invalid. The result is then not UTF-8.
// Stored keys are derived from it, so its encoding can never change.
func (v Value) Exact() string { return v.text(markFlaws) }

func (v Value) text(flaws flawPolicy) string {
	switch v.Kind() {
	case '"':
		inner := unwrap(v)
		if isVerbatim(inner) {
			return string(inner)
		}
		var short [128]byte
		return string(appendUnescaped(short[:0], inner, flaws))
	case '0', 't', 'f':
		return string(v)
	}
	return ""
}

// Elements yields the elements of an array, and nothing for any other value.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != '[' {
			return
		}
		r := newReader(v)
		defer r.release()
		if _, err := r.ReadToken(); err != nil {
			return
		}
		for r.PeekKind() != ']' {
			element, err := r.ReadValue()
			if err != nil || !yield(Value(element)) {
				return
			}
		}
	}
}
