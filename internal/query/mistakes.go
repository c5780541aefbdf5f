package query

import (
	"fmt"
	"regexp"
	"strings"
)

// refuseLowerCaseOperators refuses and, or and not beside a column's term or a parenthesis.
// Among plain words they are text, as in `permission not granted`.
func refuseLowerCaseOperators(q string, tokens []token) error {
	for i, t := range tokens {
		if _, isText := t.term.(Text); !isText {
			continue
		}
		word := q[t.at:]
		end := strings.IndexFunc(word, isBreak)
		if end >= 0 {
			word = word[:end]
		}
		operator := tokenKind(strings.ToUpper(word))
		if operator != tokenAnd && operator != tokenOr && operator != tokenNot {
			continue
		}
		// The scanner takes the parenthesis in `not(a)` for a part of the word.
		opensGroup := strings.HasPrefix(q[t.at+len(word):], "(")
		if opensGroup || i > 0 && isSyntax(tokens[i-1]) || i+1 < len(tokens) && isSyntax(tokens[i+1]) {
			return errorAt(q, t.at, "write %s in capitals, or put %q in quotes to search for the word", operator, word)
		}
	}
	return nil
}

// isSyntax reports whether t is a parenthesis, or a term with a name and a colon.
func isSyntax(t token) bool {
	_, isText := t.term.(Text)
	return t.kind == tokenOpen || t.kind == tokenClose || t.kind == tokenTerm && !isText
}

// Other languages write a condition with no colon. These match a name and then an operator.
var (
	joinedCondition = regexp.MustCompile(`^([A-Za-z_][\w.@-]*)([<>]=?|[!=]?=~?|!?~)`)
	spacedCondition = regexp.MustCompile(`^([A-Za-z_][\w.@-]*)\s*([<>]=?|[!=]?=)\s*-?\d`)
)

// missingColon returns the warning for text that starts like uid>999 or actor=alice, or "".
func missingColon(text string) string {
	found := spacedCondition.FindStringSubmatch(text)
	withNumber := found != nil
	if !withNumber {
		found = joinedCondition.FindStringSubmatch(text)
	}
	if found == nil {
		return ""
	}
	name, operator := excerpt(found[1]), found[2]
	_, isColumn := columns[Fold(name)]
	compares := strings.ContainsAny(operator, "<>")
	if !isColumn && !strings.HasPrefix(Fold(name), jsonPrefix) {
		// Log lines are full of key=value, so another name counts only in a word like status>=400.
		if !compares || !withNumber || strings.ContainsFunc(found[0], isBreak) {
			return ""
		}
		name = jsonPrefix + name
	}
	advice := name + ":VALUE"
	switch {
	case compares:
		advice = name + ":" + operator + "NUMBER"
	case strings.Contains(operator, "~"):
		advice = name + `:~"EXPRESSION"`
	}
	if strings.HasPrefix(operator, "!") {
		advice = "NOT " + advice
	}
	return fmt.Sprintf("%s%s was searched for as text; write %s, or put the text in quotes", excerpt(found[1]), operator, advice)
}
