package jsonspan

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// Readable returns v on one line, and without the escapes that JSON does not need, so that
// "caf\u00e9" holds the word café.
func (v Value) Readable() string {
	compact := v.AppendCompact(nil)
	if bytes.IndexByte(compact, '\\') < 0 {
		return string(compact)
	}
	plain, err := jsontext.AppendFormat(nil, compact, lenient...)
	if err != nil {
		return string(compact)
	}
	return string(plain)
}
