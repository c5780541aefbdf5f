package postgres

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
)

type dialect struct{}

func (dialect) Placeholder(n int) string  { return "$" + strconv.Itoa(n) }
func (dialect) Time(t event.Time) any     { return pgtype.Timestamptz{Time: t.Std(), Valid: true} }
func (dialect) Digest(d event.Digest) any { return pgtype.UUID{Bytes: d, Valid: true} }

func (dialect) Among(column string, digests []event.Digest) (string, []any) {
	uuids := make(pgtype.FlatArray[pgtype.UUID], len(digests))
	for i, d := range digests {
		uuids[i] = pgtype.UUID{Bytes: d, Valid: true}
	}
	return column + " = any(?)", []any{uuids}
}

// Contains relies on the columns' C collation, under which lower() changes ASCII
// alone. translate() folds just the other letters that the needle holds.
func (dialect) Contains(column, needle string) (string, []any) {
	like := "%" + store.EscapeLike(needle) + "%"
	if from, to := query.Unfolded(needle); from != "" {
		return "translate(lower(" + column + "), ?, ?) like ?", []any{from, to, like}
	}
	return "lower(" + column + ") like ?", []any{like}
}

// Equals finds names by their hashes, as they are indexed. It hides the exact test from
// the planner, which would take the two for independent, and expect almost no rows.
func (dialect) Equals(column, value string) (string, []any) {
	if column == "sender" || column == "actor" {
		return "(hashtext(" + column + ") = hashtext(?) and case when " + column + " = ? then true else false end)", []any{value, value}
	}
	return column + " = ?", []any{value}
}

func (dialect) Matches(column string, pattern query.Pattern) (string, []any) {
	parts := make([]string, len(pattern))
	for i, part := range pattern {
		parts[i] = store.EscapeLike(part)
	}
	return column + " like ?", []any{strings.Join(parts, "%")}
}

func (dialect) Within(ranges []store.Range) string {
	terms := make([]string, len(ranges))
	for i, r := range ranges {
		terms[i] = fmt.Sprintf("position between %d and %d", r.First, r.Last)
	}
	return "(" + strings.Join(terms, " or ") + ")"
}

func (dialect) Micros(column string) string {
	return "(extract(epoch from " + column + ") * 1000000)::bigint"
}

func (dialect) Page(columns, where, order string) string {
	return "select " + columns + " from audit_event" + where + " order by " + order + " limit ?"
}

func (dialect) Rows(marks string, _ int) string { return marks }
