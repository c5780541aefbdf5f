package query

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"cairn/internal/event"
)

// A value is what follows a column's name or a path. It has either a pattern or a test.
type value struct {
	pattern Pattern
	test    Test
}

func (v value) match(text string) bool {
	if v.test != nil {
		return v.test.Match(text)
	}
	return v.pattern.Match(text)
}

// outcomes holds every value that the outcome column can have.
var outcomes = []string{event.Success, event.Failure, ""}

func (s *scanner) columnTerm(name string, column event.Column) (Node, error) {
	start := s.at + len(name) + len(":")
	v, err := s.value(name)
	if err != nil {
		return nil, err
	}
	if column.Name == "outcome" && !slices.ContainsFunc(outcomes, v.match) {
		return nil, errorAt(s.q, start, `no event has the outcome %s; write outcome:success or outcome:failure, or outcome:"" for neither`, excerpt(s.q[start:s.at]))
	}
	if column.Name == "source" {
		s.sources = append(s.sources, sourceTerm{written: excerpt(name + ":" + s.q[start:s.at]), value: v})
	}
	if v.test != nil {
		return ColumnTest{Name: column.Name, Test: v.test}, nil
	}
	if len(v.pattern) == 1 {
		v.pattern[0] = column.Stored(v.pattern[0])
	}
	return Column{Name: column.Name, Pattern: v.pattern}, nil
}

// value reads "name:" and what follows. Quotes make a value plain, apart from its wildcards.
func (s *scanner) value(name string) (value, error) {
	if err := s.skipName(name); err != nil {
		return value{}, err
	}
	if strings.HasPrefix(s.rest(), `~"`) {
		test, err := s.expression()
		return value{test: test}, err
	}
	if strings.HasPrefix(s.rest(), `"`) {
		parts, err := s.quoted()
		return value{pattern: newPattern(parts)}, err
	}
	word := s.word()
	if test := operatorIn(word); test != nil {
		return value{test: test}, nil
	}
	isIP := Fold(name) == "ip"
	if address, ok := parseAddress(word); ok && isIP {
		return value{test: address}, nil
	}
	term := excerpt(name + ":" + word)
	switch {
	case looksLikeComparison(word):
		s.warn(event.ComparisonAsText{Term: term})
	case looksLikeRange(word), isIP && strings.Contains(word, "/"):
		s.warn(event.RangeAsText{Term: term})
	}
	return value{pattern: newPattern(strings.Split(word, "*"))}, nil
}

// operatorIn returns the range or comparison that an unquoted value spells, or nil.
func operatorIn(word string) Test {
	if r, ok := parseRange(word); ok {
		return r
	}
	if c, ok := parseComparison(word); ok {
		return c
	}
	return nil
}

// looksLikeComparison leaves out placeholders and mail addresses, such as <unknown>.
func looksLikeComparison(word string) bool {
	return strings.HasPrefix(word, ">") || strings.HasPrefix(word, "<") && !strings.Contains(word, ">")
}

var prefixLength = regexp.MustCompile(`^\d{1,3}$`)

func looksLikeRange(word string) bool {
	before, after, _ := strings.Cut(word, "/")
	_, err := netip.ParseAddr(before)
	return err == nil && prefixLength.MatchString(after)
}

// quoted reads a quoted value, and returns the parts between its wildcards.
func (s *scanner) quoted() ([]string, error) {
	parts, size, closed := unquote(s.rest())
	if !closed {
		return nil, s.unclosedQuote()
	}
	s.at += size
	if !startsWithBreak(s.rest()) {
		return nil, errorAt(s.q, s.at, `a space must follow the closing quote; put all of the value, and any *, inside the quotes, with \" for a quote`)
	}
	return parts, nil
}
