package jsonspan

import (
	"bytes"
	"encoding/hex"
	"unicode/utf16"
	"unicode/utf8"
)

// A flawPolicy says what becomes of invalid bytes and lone surrogates. The
// decoder's own unquoting can only replace them, which would merge identities.
type flawPolicy bool

const (
	replaceFlaws flawPolicy = false
	markFlaws    flawPolicy = true
)

// Neither mark occurs in UTF-8, and each is followed by a fixed number of bytes,
// so a marked string can be read in only one way.
const (
	markByte      = 0xFF // then the invalid byte
	markSurrogate = 0xFE // then the surrogate, big-endian
)

const (
	replacement   = string(utf8.RuneError)
	unitEscapeLen = len(`\u0000`)
)

func unwrap(quoted []byte) []byte {
	if len(quoted) < 2 {
		return nil
	}
	return quoted[1 : len(quoted)-1]
}

// isVerbatim reports whether the inside of a string is already its text.
func isVerbatim(inner []byte) bool {
	for i, c := range inner {
		if c == '\\' || c >= utf8.RuneSelf {
			return bytes.IndexByte(inner[i:], '\\') < 0 && utf8.Valid(inner[i:])
		}
	}
	return true
}

func appendUnescaped(dst, s []byte, flaws flawPolicy) []byte {
	for len(s) > 0 {
		r, size := utf8.DecodeRune(s)
		if r == '\\' {
			r, size = readEscape(s)
		}
		switch {
		case flaws == markFlaws && r == utf8.RuneError && size == 1:
			dst = append(dst, markByte, s[0])
		case flaws == markFlaws && utf16.IsSurrogate(r):
			dst = append(dst, markSurrogate, byte(r>>8&0xFF), byte(r&0xFF))
		default:
			dst = utf8.AppendRune(dst, r) // writes U+FFFD for a surrogate
		}
		s = s[size:]
	}
	return dst
}

// readEscape decodes the escape that starts s. It joins a surrogate pair, and
// returns a lone surrogate as it is.
func readEscape(s []byte) (r rune, size int) {
	if first, ok := readUnit(s); ok {
		if second, ok := readUnit(s[unitEscapeLen:]); ok {
			if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
				return pair, 2 * unitEscapeLen
			}
		}
		return first, unitEscapeLen
	}
	if len(s) > 1 {
		if i := bytes.IndexByte([]byte(`"\/bfnrt`), s[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	return '\\', 1
}

func readUnit(s []byte) (rune, bool) {
	if len(s) < unitEscapeLen || s[0] != '\\' || s[1] != 'u' {
		return 0, false
	}
	var unit [2]byte
	_, err := hex.Decode(unit[:], s[2:unitEscapeLen])
	return rune(unit[0])<<8 | rune(unit[1]), err == nil
}
