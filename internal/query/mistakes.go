package query

import (
	"regexp"
	"strings"

	"cairn/internal/event"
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

// missingColon returns the warning for text that starts like uid>999 or actor=alice, or nil.
func missingColon(text string) event.Warning {
	found := spacedCondition.FindStringSubmatch(text)
	withNumber := found != nil
	if !withNumber {
		found = joinedCondition.FindStringSubmatch(text)
	}
	if found == nil {
		return nil
	}
	name := excerpt(found[1])
	operator := found[2]
	_, isColumn := columns[Fold(name)]
	if isColumn || strings.HasPrefix(Fold(name), jsonPrefix) {
		return event.MissingColon{Name: name, Operator: operator, Field: name}
	}
	// Log lines are full of key=value, so another name counts only in a word like status>=400.
	comparesWithNumber := withNumber && strings.ContainsAny(operator, "<>")
	isOneWord := !strings.ContainsFunc(found[0], isBreak)
	if comparesWithNumber && isOneWord {
		return event.MissingColon{Name: name, Operator: operator, Field: jsonPrefix + name}
	}
	return nil
}
