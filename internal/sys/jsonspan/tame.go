package jsonspan

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// PostgreSQL parses JSON by recursion, on a stack that operators can shrink.
	maxTameDepth = 500
	// Past this, an array of digits has more elements than PostgreSQL can allocate.
	maxTameSize = 32 << 20

	// The limits of PostgreSQL's numeric type.
	maxWholeDigits    = 131_072
	maxFractionDigits = 16_383
	maxExponent       = 1<<30 - 2
)

// Tame returns a copy of doc that PostgreSQL's jsonb accepts. In strings and
// names, NUL, invalid UTF-8 and lone surrogates become U+FFFD; a number that
// numeric cannot hold becomes a string; a byte order mark goes; the rest stays as
// written. It returns nil if doc is not JSON, is nested over 500 deep or is
// larger than 32 MiB.
func Tame(doc []byte) []byte {
	if len(doc) > maxTameSize {
		return nil
	}
	r := newReader(doc)
	defer r.release()
	out, copied := make([]byte, 0, len(doc)), r.skipped
	for {
		v, err := r.readScalarOrBracket()
		if err != nil || r.StackDepth() > maxTameDepth {
			return nil
		}
		if text, changed := tamedText(v); changed {
			out = append(out, doc[copied:r.offset()-len(v)]...)
			if out, err = jsontext.AppendQuote(out, text); err != nil {
				return nil
			}
			copied = r.offset()
		}
		if r.StackDepth() == 0 {
			break
		}
	}
	if r.finish() != nil {
		return nil
	}
	return append(out, doc[copied:]...)
}

// readScalarOrBracket returns nil for a bracket.
func (r *reader) readScalarOrBracket() (Value, error) {
	if kind := r.PeekKind(); kind == '{' || kind == '}' || kind == '[' || kind == ']' {
		_, err := r.ReadToken()
		return nil, err
	}
	v, err := r.ReadValue()
	return Value(v), err
}

// tamedText returns the text of the string that must stand in for v, if any must.
func tamedText(v Value) (text []byte, changed bool) {
	switch v.Kind() {
	case '0':
		return v, !fitsNumeric(v)
	case '"':
		if inner := unwrap(v); !isVerbatim(inner) {
			text = bytes.ReplaceAll(appendUnescaped(nil, inner, replaceFlaws), []byte{0}, []byte(replacement))
			return text, bytes.Contains(text, []byte(replacement))
		}
	}
	return nil, false
}

// fitsNumeric counts digits as PostgreSQL does: trailing zeros of the fraction
// count, and leading zeros do not.
func fitsNumeric(number []byte) bool {
	exponent := 0
	if i := bytes.IndexAny(number, "eE"); i >= 0 {
		var err error
		if exponent, err = strconv.Atoi(string(number[i+1:])); err != nil || exponent > maxExponent || exponent < -maxExponent {
			return false
		}
		number = number[:i]
	}
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(number, "-0"), []byte("."))
	if len(fraction)-exponent > maxFractionDigits {
		return false
	}
	wholeDigits := len(whole)
	if wholeDigits == 0 {
		significant := len(bytes.TrimLeft(fraction, "0"))
		if significant == 0 {
			return true
		}
		wholeDigits = significant - len(fraction)
	}
	return wholeDigits+exponent <= maxWholeDigits
}
