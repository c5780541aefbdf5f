package query

import (
	"regexp"
	"slices"
	"strings"
)

// A bareWord is a Text term that no NOT governs, with its place in the query in bytes.
type bareWord struct {
	start, end int
	needle     string
}

// BareWords returns, folded, the words that the query looks for in the text alone.
func (q *Query) BareWords() (words []string) {
	for _, word := range q.bareWords {
		words = append(words, word.needle)
	}
	return words
}

var plainWord = regexp.MustCompile(`^[\pL\d][\pL\d._/@-]*$`)

// Wider returns the query written so that its bare words are also looked for in the bytes. It
// returns "" if there are none.
func (q *Query) Wider() string {
	if len(q.bareWords) == 0 {
		return ""
	}
	var wider strings.Builder
	copied := 0
	for _, word := range q.bareWords {
		written := q.text[word.start:word.end]
		if !plainWord.MatchString(written) || slices.Contains([]string{"and", "or", "not"}, word.needle) {
			written = inQuotes(word.needle)
		}
		wider.WriteString(q.text[copied:word.start] + "(" + written + " OR raw:" + written + ")")
		copied = word.end
	}
	return wider.String() + q.text[copied:]
}
