package query

import "slices"

// UnknownSources returns the source: terms, as they were written, that match none of the
// known sources. It includes those after NOT, where a misspelt name leaves nothing out.
func (q *Query) UnknownSources(known []string) []string {
	var unknown []string
	for _, term := range q.sources {
		if !slices.ContainsFunc(known, term.value.match) && !slices.Contains(unknown, term.written) {
			unknown = append(unknown, term.written)
		}
	}
	return unknown
}

// A sourceTerm is a term about the source column.
type sourceTerm struct {
	written string
	value   value
}
