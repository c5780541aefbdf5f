// Package query is the search language: its parser, and a matcher for events in
// memory. The matcher defines what a query means, and SQL must agree with it.
//
//	query = all { "OR" all }
//	all   = unary { [ "AND" ] unary }
//	unary = "NOT" unary | "(" query ")" | term
//	term  = value | column ":" value | "raw:" value | "json." path ":" value
//	value = word | quoted phrase
//
// People paste commands and log lines into a search, so a character is syntax
// only where it can hardly be meant as text. Where a reading may still surprise,
// the query gets a warning or is refused: an empty result reads as innocence.
package query

// A Query is a parsed search. It is safe for concurrent use.
type Query struct {
	// Root is nil for the empty query, which matches everything.
	Root Node
	// Warnings point out what may have been read otherwise than it was meant.
	Warnings []string
}

// A Node is an And, Or, Not, Text, Column, Raw or JSON.
type Node interface {
	matches(*subject) bool
}

// And matches when all its nodes do.
type And []Node

// Or matches when any of its nodes does.
type Or []Node

// Not matches when its node does not.
type Not struct{ Node Node }

// Text matches a substring of the text column, ignoring case. Needle has been
// through Fold.
type Text struct{ Needle string }

// Column matches the whole of a column, minding case. Name is one of
// event.Columns, never an alias.
type Column struct {
	Name    string
	Pattern Pattern
}

// Raw matches anywhere in the event's bytes, ignoring case. Needle has been
// through Fold.
type Raw struct{ Needle string }

// JSON matches the text of a value in the event's bytes, as jsonspan.Any finds
// it. An absent value matches nothing, so `json.a:*` asks whether a is there.
type JSON struct {
	Path    []string
	Pattern Pattern
}
