package sqlite

import (
	"database/sql/driver"
	"fmt"
	"strings"
	"unicode/utf8"

	"modernc.org/sqlite"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
)

func init() {
	sqlite.MustRegisterDeterministicScalarFunction("cairn_fold", 1,
		func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			text, _ := args[0].(string)
			return query.Fold(text), nil
		})
}

type dialect struct{}

func (dialect) Placeholder(int) string    { return "?" }
func (dialect) Time(t event.Time) any     { return int64(t) }
func (dialect) Digest(d event.Digest) any { return d[:] }

func (d dialect) Among(column string, digests []event.Digest) (string, []any) {
	args := make([]any, len(digests))
	for i, digest := range digests {
		args[i] = d.Digest(digest)
	}
	return column + " in (?" + strings.Repeat(", ?", len(digests)-1) + ")", args
}

func (dialect) Contains(column, needle string) (string, []any) {
	// LIKE ignores the case of ASCII alone, and is far faster than a call into Go.
	if utf8.RuneCountInString(needle) == len(needle) {
		return column + ` like ? escape '\'`, []any{"%" + store.EscapeLike(needle) + "%"}
	}
	return "instr(cairn_fold(" + column + "), ?) > 0", []any{needle}
}

var escapeGlob = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace

func (dialect) Equals(column, value string) (string, []any) { return column + " = ?", []any{value} }

func (dialect) Matches(column string, pattern query.Pattern) (string, []any) {
	parts := make([]string, len(pattern))
	for i, part := range pattern {
		parts[i] = escapeGlob(part)
	}
	return column + " glob ?", []any{strings.Join(parts, "*")}
}

// Within is a join, because for a long OR the planner would read every row.
func (dialect) Within(ranges []store.Range) string {
	rows := make([]string, len(ranges))
	for i, r := range ranges {
		rows[i] = fmt.Sprintf("(%d, %d)", r.First, r.Last)
	}
	return "position in (select e.position from (values " + strings.Join(rows, ", ") +
		") as r cross join audit_event as e on e.position between r.column1 and r.column2)"
}

func (dialect) Micros(column string) string { return column }

// Page finds every position before it returns a row, because the driver can
// interrupt a query only until then.
func (dialect) Page(columns, where, order string) string {
	return "with page as materialized (select position, occurred_at from audit_event" + where + " order by " + order + " limit ?) " + //nolint:misspell // SQL spells it so
		"select " + columns + " from page cross join audit_event using (position, occurred_at) order by " + order
}

// Rows selects from the values, because for a bare list of them the planner would read every row.
func (dialect) Rows(marks string, width int) string {
	columns := make([]string, width)
	for i := range columns {
		columns[i] = fmt.Sprint("column", i+1)
	}
	return "select " + strings.Join(columns, ", ") + " from (values " + marks + ")"
}
