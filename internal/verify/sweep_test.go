package verify_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention"
	"cairn/internal/retention/redact"
	"cairn/internal/source"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

// The sweep finds the tables by asking the database, so a new table fails it until it is
// authenticated and the lived-in trail gives it rows.

// exempt says which tables may be edited with no effect on `cairn verify`.
func exempt(table string) bool {
	return table == "schema_version" || strings.HasPrefix(table, "scratch_") || strings.HasPrefix(table, "sweep_")
}

func texts(t *testing.T, tr *trailtest.Trail, query string) (all []string) {
	t.Helper()
	rows, err := tr.Store.DB.QueryContext(t.Context(), query)
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		var text string
		must(t, rows.Scan(&text))
		all = append(all, text)
	}
	must(t, rows.Err())
	return all
}

func allTables(t *testing.T, tr *trailtest.Trail) []string {
	query := "select name from sqlite_schema where type = 'table' and name not like 'sqlite%'"
	if onPostgres(tr) {
		query = "select relname from pg_class where relnamespace = current_schema()::regnamespace and relkind in ('r', 'p') and not relispartition"
	}
	return slices.DeleteFunc(texts(t, tr, query), exempt)
}

// edits returns expressions that differ from a column's value, by the column's name.
func edits(t *testing.T, tr *trailtest.Trail, table string) map[string][]string {
	query := "select name || ' ' || lower(type) from pragma_table_info('" + table + "')"
	if onPostgres(tr) {
		query = "select column_name || ' ' || udt_name from information_schema.columns where table_schema = current_schema() and table_name = '" + table + "'"
	}
	byType := map[string][]string{
		"integer":     {"coalesce(@ + 1, 0)", "coalesce(@, 0) - 1000003"},
		"text":        {"@ || 'x'"},
		"blob":        {"cast(coalesce(@, '') || 'x' as blob)", "randomblob(max(length(@), 1))"},
		"bytea":       {`@ || '\x00'`, `'\x01' || substr(@, 2, length(@) - 2) || '\x0203'`},
		"timestamptz": {"coalesce(@ + interval '1 microsecond', 'epoch')", "'infinity'"},
		"uuid":        {"gen_random_uuid()"},
		"jsonb":       {`'{"forged": true}'`},
	}
	byType["int4"], byType["int8"] = byType["integer"], byType["integer"]
	all := map[string][]string{}
	for _, line := range texts(t, tr, query) {
		column, kind, _ := strings.Cut(line, " ")
		if byType[kind] == nil {
			t.Fatalf("the sweep cannot edit %s.%s, of type %s", table, column, kind)
		}
		for _, edit := range byType[kind] {
			all[column] = append(all[column], strings.ReplaceAll(edit, "@", column))
		}
	}
	return all
}

// touchEveryTable changes a row of each table, in a way that depends on round.
func touchEveryTable(t *testing.T, tr *trailtest.Trail, round int) {
	send(tr, 100*round, 100*round+3)
	tell(t, tr, "web1", source.Report{Fact: event.Verbatim{Detail: fmt.Sprint("round ", round)}})
	witness, err := ledger.ParseWitness(tr.Key().String())
	must(t, err)
	tr.AddUptime(time.Second)
	tr.Amend(func(ctx context.Context, tx *store.Tx) error {
		return errors.Join(
			tx.PutSink(ctx, store.Sink{Name: "siem", Next: int64(round)}),
			tx.PutCosignature(ctx, witness, ledger.Cosignature{Checkpoint: ledger.Checkpoint{Note: fmt.Sprint(round)}}),
			tx.PutRefusals(ctx, []store.Refusals{{Source: "agents", Count: int64(round), LastAt: tr.Now()}}))
	})
}

// liveIn gives the trail a dropped month, a dropped source, pruned segments of which a redaction
// has rewritten one, a sealed hold, unsealed events and rows in every table. It leaves an
// older copy of each table in sweep_old_NAME, and a current one in sweep_now_NAME.
func liveIn(t *testing.T, tr *trailtest.Trail) {
	keep := func(prefix string) {
		for _, table := range allTables(t, tr) {
			tr.Tamper("create table " + prefix + table + " as select * from " + table)
		}
	}
	send(tr, 1000, 1300)
	tr.Seal()
	tr.NextMonth()
	tr.SendTo("noisy", trailtest.Jobs("a", 1, 2)...)
	send(tr, 2050, 2051)
	tr.NextMonth()
	touchEveryTable(t, tr, 1)
	_, err := retention.Keeper{Policy: retention.Policy{DropAfter: 1}, Writer: tr.Owner(), Trail: tr.Reader}.Apply(t.Context())
	must(t, err)
	placeHold(t, tr)
	tr.Seal()
	keep("sweep_old_")

	tr.NextMonth()
	shorter := retention.Policy{Sources: map[string]*int{"noisy": new(1)}}
	_, err = retention.Keeper{Policy: shorter, Writer: tr.Owner(), Trail: tr.Reader}.Apply(t.Context())
	must(t, err)
	_, err = tr.Redact(t.Context(), redact.Request{Position: tr.Events("id:101")[0].Position, By: "pat", Reason: "why"})
	must(t, err)
	tr.Seal()
	// This comes last, because nothing is pruned from then on.
	tr.Location.JSONB = onPostgres(tr)
	tr.Start()
	touchEveryTable(t, tr, 2)
	keep("sweep_now_")
	tr.MustVerify()
}

// A tampering is statements that act on sweep_row, which holds one row of a table.
type tampering struct{ name, statements string }

// tamperings returns every way to edit, delete, add and roll back the row of table at offset.
func tamperings(t *testing.T, tr *trailtest.Trail, table string, offset int) (all []tampering) {
	row := func(from string, offset int) string {
		return fmt.Sprintf("select * from %s order by 1, 2 limit 1 offset %d", from, offset)
	}
	now, old := "sweep_now_"+table, "sweep_old_"+table
	take := "create table sweep_row as " + row(now, offset) + "; "
	remove := fmt.Sprintf("delete from %[1]s; insert into %[1]s select * from %[2]s except select * from sweep_row; ", table, now)
	put := "insert into " + table + " select * from sweep_row"

	all = append(all, tampering{"delete", take + remove})
	for column, expressions := range edits(t, tr, table) {
		for _, expression := range expressions {
			edit := "update sweep_row set " + column + " = " + expression + "; "
			all = append(all, tampering{"edit " + expression, take + remove + edit + put})
			all = append(all, tampering{"add a copy with " + expression, take + edit + put})
		}
	}
	// An old row takes the place of the one with the same first column, or else comes back.
	first := "position"
	if table != "audit_event" && table != "delivery" {
		first = texts(t, tr, map[bool]string{
			false: "select name from pragma_table_info('" + table + "') limit 1",
			true:  "select attname from pg_attribute where attrelid = '" + table + "'::regclass and attnum = 1",
		}[onPostgres(tr)])[0]
	}
	outdated := fmt.Sprintf("(select * from %s except select * from %s) as outdated", old, now)
	return append(all,
		tampering{"roll back", fmt.Sprintf("create table sweep_row as %s; delete from %s where %s in (select %[3]s from sweep_row); %s", row(outdated, 0), table, first, put)},
		tampering{"roll back the whole table", fmt.Sprintf("%[3]sdelete from %[1]s; insert into %[1]s select * from %[2]s", table, old, take)})
}

// try makes the change, unless the database refuses it or it changes nothing.
func try(t *testing.T, tr *trailtest.Trail, table string, change tampering) (changed bool) {
	tx, err := tr.Store.DB.BeginTx(t.Context(), nil)
	must(t, err)
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(t.Context(), change.statements+"; drop table sweep_row"); err != nil {
		return false
	}
	must(t, tx.QueryRowContext(t.Context(), fmt.Sprintf(
		"select exists (select * from %[1]s except select * from %[2]s) or (select count(*) from %[1]s) <> (select count(*) from %[2]s)",
		table, "sweep_now_"+table)).Scan(&changed))
	must(t, tx.Commit())
	return changed
}

// offsetsToSweep picks a table's first and last rows, and the rows that remain of the sealed hold.
func offsetsToSweep(tr *trailtest.Trail, table string) []int {
	rows := int(tr.Number("select count(*) from " + table))
	offsets := []int{0, max(rows-1, 0)}
	if table == "audit_event" || table == "delivery" {
		hold := tr.Events("type:hold.placed")[0].Position
		offsets = append(offsets, int(tr.Number("select count(*) from "+table+" where position < $1", hold)))
	}
	return slices.Compact(offsets)
}

func TestNoChangeToAnyTableGoesUnseen(t *testing.T) {
	for _, backend := range trailtest.Backends {
		t.Run(backend.Name, func(t *testing.T) {
			t.Parallel()
			tr := trailtest.Open(t, backend.New(t))
			liveIn(t, tr)
			total := 0
			for _, table := range allTables(t, tr) {
				made := map[string]int{}
				for _, offset := range offsetsToSweep(tr, table) {
					for _, change := range tamperings(t, tr, table, offset) {
						if !try(t, tr, table, change) {
							continue
						}
						made[strings.Fields(change.name)[0]]++
						total++
						if tr.Verify().OK() {
							t.Errorf("%s, row %d: %s went unseen", table, offset, change.name)
						}
						tr.Tamper(fmt.Sprintf("delete from %[1]s; insert into %[1]s select * from sweep_now_%[1]s", table))
					}
				}
				// The table trail can hold only one row.
				if made["edit"] == 0 || made["delete"] == 0 || made["roll"] == 0 || made["add"] == 0 && table != "trail" {
					t.Errorf("the sweep made too few changes to %s: %v; give it rows in touchEveryTable", table, made)
				}
			}
			tr.MustVerify()
			t.Logf("%d changes", total)
		})
	}
}

func TestDamageToASideTableStopsNothingAndLastsUntilAcknowledged(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		liveIn(t, tr)
		underLedger := []string{"audit_event", "delivery", "epoch", "tile", "segment_chunk", "dropped_source"}
		round := 2
		for _, table := range slices.DeleteFunc(allTables(t, tr), func(table string) bool { return slices.Contains(underLedger, table) }) {
			for _, statement := range []string{"delete from %[1]s", "delete from %[1]s; insert into %[1]s select * from sweep_old_%[1]s"} {
				name := fmt.Sprintf(statement, table)
				tr.Tamper(name)
				tr.Start()
				// The server's own check does this, for the rows that no commit reads.
				must(t, tr.Writer.ReportMismatches(t.Context(), tr.Verify().Mismatches))
				round++
				touchEveryTable(t, tr, round)
				if stored := tr.Events(fmt.Sprint("source:agents id:", 100*round)); len(stored) != 1 {
					t.Fatalf("%s: %d events were stored", name, len(stored))
				}
				r := tr.Verify()
				if r.OK() || r.TablesFinding == nil {
					t.Fatalf("%s: writing the rows again made them sound: %q", name, r.Failures())
				}
				must(t, tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: r.TablesFinding.ID, By: "pat", Note: "a bad disk"}))
				if r := tr.Verify(); !r.OK() {
					t.Fatalf("%s, once acknowledged: %q", name, r.Failures())
				}
			}
		}
		if !slices.ContainsFunc(tr.Findings(event.Open), func(f event.Finding) bool { return f.Kind == event.KindOversize }) {
			t.Error("the finding whose row was deleted is gone")
		}
	})
}
