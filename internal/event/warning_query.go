package event

// These warnings come from the parser of queries. Each marks a term that may have been read
// otherwise than it was meant. What they repeat of the query is already shortened.

// NotAColumn warns that the name before a colon is unknown, so the term was read as text.
type NotAColumn struct {
	Name string
	// Nearest is the column that Name may be a misspelling of, if there is one.
	Nearest string
}

// NegatedColumn warns that a term such as -actor:x was read as text, and not as a negation.
type NegatedColumn struct {
	Name string
	// Column is Name without its leading - or !.
	Column string
}

// JSONWithoutPath warns that a term such as json:x was read as text, because it has no path.
type JSONWithoutPath struct{ Name string }

// WildcardInPath warns that a [ or * in a JSON path was read as part of a name.
type WildcardInPath struct{ Path string }

// MissingColon warns that a condition such as uid>999 or actor=alice was read as text.
type MissingColon struct {
	Name, Operator string
	// Field is the column or JSON path that Name stands for.
	Field string
}

// LowerCaseOr warns that "or" was read as text, because it is not in capitals.
type LowerCaseOr struct{ Written string }

// ExpressionAsText warns that ~"…" was read as text, because it follows no column or path.
type ExpressionAsText struct{}

// QuotesAsText warns that a term's quotes were read as text, because more is joined on to them.
type QuotesAsText struct{ Term string }

// ComparisonAsText warns that a value that starts with < or > was read as text.
type ComparisonAsText struct{ Term string }

// RangeAsText warns that a value that looks like a range of addresses was read as text.
type RangeAsText struct{ Term string }

func (NotAColumn) isWarning()       {}
func (NegatedColumn) isWarning()    {}
func (JSONWithoutPath) isWarning()  {}
func (WildcardInPath) isWarning()   {}
func (MissingColon) isWarning()     {}
func (LowerCaseOr) isWarning()      {}
func (ExpressionAsText) isWarning() {}
func (QuotesAsText) isWarning()     {}
func (ComparisonAsText) isWarning() {}
func (RangeAsText) isWarning()      {}
