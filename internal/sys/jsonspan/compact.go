package jsonspan

// AppendCompact adds v to dst without the white space between its tokens. Stored
// keys are derived from the result, so it can never change.
func (v Value) AppendCompact(dst []byte) []byte {
	copied, inString := 0, false
	for i := 0; i < len(v); i++ {
		switch c := v[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case c <= ' ' && !inString:
			dst, copied = append(dst, v[copied:i]...), i+1
		}
	}
	return append(dst, v[copied:]...)
}
