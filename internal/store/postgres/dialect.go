package postgres

import (
	"strconv"

	"github.com/jackc/pgx/v5/pgtype"

	"cairn/internal/event"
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

func (dialect) Rows(marks string, _ int) string { return marks }

func (dialect) IsReplica() string { return "pg_is_in_recovery()" }
