package postgres

import (
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/testkit/pgtest"
)

func TestALargeTableIsRewrittenOnlyWhenAsked(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, url, month := t.Context(), pgtest.URL(t), event.Month(202601)
	check(Migrate(ctx, url, url, url))
	appender, err := OpenAppender(ctx, url)
	check(err)
	defer appender.Close()
	check(appender.MakeMonth(ctx, month))
	files := func() (table, index string) {
		check(appender.DB.QueryRowContext(ctx, `select pg_relation_filepath(indrelid), min(pg_relation_filepath(indexrelid))
			from pg_index where indrelid = 'audit_event_202601'::regclass group by indrelid`).Scan(&table, &index))
		return table, index
	}
	firstTable, firstIndex := files()

	erased := store.Erased{Months: []event.Month{month}}
	if err := scrub(ctx, appender.DB, erased, 0); err == nil || !strings.Contains(err.Error(), "audit_event_202601") {
		t.Errorf("got %v", err)
	}
	if table, index := files(); table != firstTable || index == firstIndex {
		t.Errorf("unasked, %s and %s became %s and %s", firstTable, firstIndex, table, index)
	}
	erased.AnySize = true
	check(scrub(ctx, appender.DB, erased, 0))
	if table, _ := files(); table == firstTable {
		t.Error("the table was not rewritten")
	}
}
