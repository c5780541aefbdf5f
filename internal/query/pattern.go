package query

import (
	"slices"
	"strings"
)

// A Pattern is the literal parts between `*` wildcards, so one part is an exact
// value. Only the first and the last part can be empty.
type Pattern []string

func newPattern(parts []string) Pattern {
	last := len(parts) - 1
	if last < 2 {
		return parts
	}
	middle := slices.DeleteFunc(parts[1:last], func(part string) bool { return part == "" })
	return append(parts[:1+len(middle)], parts[last])
}

func containing(part string) Pattern { return Pattern{"", part, ""} }

// Match reports whether p matches the whole of s. It never backtracks: taking
// each part at its first occurrence leaves the most room for the rest.
func (p Pattern) Match(s string) bool {
	if len(p) < 2 {
		return len(p) == 1 && s == p[0]
	}
	s, ok := strings.CutPrefix(s, p[0])
	if !ok {
		return false
	}
	for _, part := range p[1 : len(p)-1] {
		_, s, ok = strings.Cut(s, part)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(s, p[len(p)-1])
}
