package backup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention"
	"cairn/internal/retention/redact"
	"cairn/internal/store"
	"cairn/internal/store/sqlite"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

func TestMain(m *testing.M) { trailtest.Main(m) }

var must = trailtest.Must

// eachWay runs test from a new trail of each back end to an empty place of each.
func eachWay(t *testing.T, test func(*testing.T, *trailtest.Trail, Options)) {
	for _, from := range trailtest.Backends {
		for _, to := range trailtest.Backends {
			t.Run(from.Name+" to "+to.Name, func(t *testing.T) {
				l := from.New(t)
				l.JSONB = l.Database != ""
				tr := trailtest.Open(t, l)
				test(t, tr, Options{From: l, To: to.New(t), Key: tr.Key()})
			})
		}
	}
}

func mustCopy(t testing.TB, o Options) *Result {
	t.Helper()
	result, err := Copy(t.Context(), o)
	must(t, err)
	if !result.Report.OK() {
		t.Fatal(result.Report.Failures())
	}
	return result
}

func query(t *testing.T, db *sql.DB, text string) (all []map[string]any) {
	rows, err := db.QueryContext(t.Context(), text)
	must(t, err)
	defer rows.Close()
	names, err := rows.Columns()
	must(t, err)
	for rows.Next() {
		values, row := make([]any, len(names)), map[string]any{}
		for i := range values {
			values[i] = new(any)
		}
		must(t, rows.Scan(values...))
		for i, name := range names {
			row[name] = *values[i].(*any)
		}
		all = append(all, row)
	}
	must(t, rows.Err())
	return all
}

// dump spells each row of each table alike in either back end. It asks the database's own
// catalogue, so a table or a column that a copy leaves out makes a difference.
func dump(t *testing.T, l trail.Location, jsonb bool) map[string][]string {
	appender, err := l.OpenAppender(t.Context())
	must(t, err)
	defer appender.Close()
	catalogue := "select name from sqlite_schema where type = 'table'"
	if l.Database != "" {
		catalogue = "select relname::text as name from pg_class where relkind in ('r', 'p') and not relispartition and relnamespace = current_schema()::regnamespace"
	}
	tables := map[string][]string{}
	for _, table := range query(t, appender.DB, catalogue) {
		name := table["name"].(string)
		if name == "schema_version" || name == "sqlite_sequence" || strings.HasPrefix(name, "scratch_") {
			continue
		}
		tables[name] = nil
		for _, row := range query(t, appender.DB, "select * from "+name) {
			for column, value := range row {
				switch v := value.(type) {
				case time.Time:
					row[column] = v.UnixMicro()
				case []byte:
					row[column] = fmt.Sprintf("%x", v)
				case string:
					if strings.HasPrefix(column, "dedupe_") {
						row[column] = strings.ReplaceAll(v, "-", "")
					}
				}
			}
			if name == "audit_event" && !jsonb {
				delete(row, "event")
			}
			tables[name] = append(tables[name], fmt.Sprintf("%#v", row))
		}
		slices.Sort(tables[name])
	}
	return tables
}

// age gives a trail some of everything.
func age(t *testing.T, tr *trailtest.Trail) {
	for range 3 {
		tr.Send(trailtest.Jobs(tr.Now().Month().String(), 1, 3)...)
		tr.SendTo("noisy", trailtest.Jobs(tr.Now().Month().String(), 1, 2)...)
		tr.NextMonth()
	}
	tr.Send(trailtest.Jobs("a", 1, 5000)...)
	tr.Seal()
	tr.Send(trailtest.Element("a", "1", "another"), `{"host":"a","event":{"@timestamp":"0001-01-01T00:00:01Z","process":{"args":["\u0000é"]}}}`)
	_, err := tr.Redact(t.Context(), redact.Request{Position: tr.Events("id:7")[0].Position, By: "pat", Reason: "why"})
	must(t, err)
	policy := retention.Policy{DropAfter: 2, Sources: map[string]*int{"noisy": new(1)}}
	steps, err := retention.Keeper{Policy: policy, Writer: tr.Owner(), Trail: tr.Reader}.Apply(t.Context())
	must(t, err)
	if len(steps) == 0 {
		t.Fatal("no month was dropped")
	}
	witness, err := ledger.ParseWitness(tr.Key().String())
	must(t, err)
	tr.Amend(func(_ context.Context, tx *store.Tx) error {
		return errors.Join(tx.PutSink(t.Context(), store.Sink{Name: "siem", Next: 7, LastSuccessAt: tr.Now()}),
			tx.PutCosignature(t.Context(), witness, ledger.Cosignature{Checkpoint: ledger.Checkpoint{Note: "note"}}),
			tx.PutRefusals(t.Context(), []store.Refusals{{Source: "agents", Count: 2, LastAt: tr.Now()}}))
	})
}

func TestEveryTableAndColumnIsCopied(t *testing.T) {
	eachWay(t, func(t *testing.T, tr *trailtest.Trail, o Options) {
		age(t, tr)
		mustCopy(t, o)
		jsonb := o.From.Database != "" && o.To.Database != ""
		want, got := dump(t, o.From, jsonb), dump(t, o.To, jsonb)
		tables, err := sqlite.Tables(t.Context())
		must(t, err)
		slices.Sort(tables)
		if !slices.Equal(tables, slices.Sorted(maps.Keys(want))) || len(got) != len(want) {
			t.Errorf("a copy takes %q, of %q", tables, slices.Sorted(maps.Keys(want)))
		}
		for table, rows := range want {
			if len(rows) == 0 {
				t.Errorf("%s is empty, so its columns go untested; give it a row in age", table)
			} else if !slices.Equal(got[table], rows) {
				t.Errorf("%s: got %.600q, want %.600q", table, strings.Join(got[table], "\n"), strings.Join(rows, "\n"))
			}
		}

		// With the key and the pin, it is the same trail: no break, and no event twice.
		tr.Stop()
		o.To.KeyFile, o.To.PinFile = o.From.KeyPath(), string(o.From.Pin())
		moved := trailtest.Open(t, o.To)
		if r := moved.Send(trailtest.Jobs("a", 5000, 5001)...); r.Stored != 1 || len(moved.Events("type:ledger_break")) > 0 {
			t.Errorf("got %+v, and %+v", r, moved.Findings(event.Open))
		}
		moved.MustVerify()
		if n := len(moved.Events("sender:a job")); n != 5000 {
			t.Errorf("the copy finds %d events", n)
		}
	})
}

func TestACopyIsOfOneInstant(t *testing.T) {
	eachWay(t, func(t *testing.T, tr *trailtest.Trail, o Options) {
		tr.Send(trailtest.Jobs("a", 1, 10)...)
		n := 10
		o.Progress = func(string, ...any) {
			n++
			tr.Send(trailtest.Jobs("a", n, n)...)
		}
		if result := mustCopy(t, o); result.Report.Sound != 10 || result.Later != int64(n-10) || n < 20 {
			t.Errorf("got %d and %d more, of %d", result.Report.Sound, result.Later, n)
		}
	})
}

func TestAFailureLeavesNoTrailAndATrailIsNeverReplaced(t *testing.T) {
	eachWay(t, func(t *testing.T, tr *trailtest.Trail, o Options) {
		tr.Send(trailtest.Jobs("a", 1, 10)...)
		ctx, cancel := context.WithCancel(t.Context())
		broken := o
		broken.Progress = func(_ string, args ...any) {
			if args[1] == "audit_event" {
				cancel()
			}
		}
		if _, err := Copy(ctx, broken); err == nil || !strings.HasPrefix(err.Error(), "no copy was made") {
			t.Fatalf("got %v", err)
		}
		if _, err := o.verify(t.Context(), ledger.Checkpoint{}); !errors.Is(err, fs.ErrNotExist) && !strings.Contains(fmt.Sprint(err), "holds no trail") {
			t.Fatalf("got %v", err)
		}

		// What a kill leaves is not in the way, and of two copies at once only one is made.
		must(t, os.WriteFile(o.To.SQLitePath()+".partial", []byte("half"), 0o600))
		var errs [2]error
		var running sync.WaitGroup
		for i := range errs {
			running.Go(func() { _, errs[i] = Copy(t.Context(), o) })
		}
		running.Wait()
		if (errs[0] == nil) == (errs[1] == nil) || !errors.Is(errors.Join(errs[:]...), store.ErrHasTrail) {
			t.Errorf("got %v", errs)
		}
		o.To = o.From
		if _, err := Copy(t.Context(), o); !errors.Is(err, store.ErrHasTrail) {
			t.Errorf("onto itself: got %v", err)
		}
		tr.MustVerify()
	})
}

func TestAFolderGetsOnePrivateFile(t *testing.T) {
	tr := trailtest.OnSQLite(t)
	tr.Send(trailtest.Jobs("a", 1, 2)...)
	o := Options{From: tr.Location, To: trail.Location{Data: filepath.Join(t.TempDir(), "a", "b")}, Key: tr.Key()}
	mustCopy(t, o)
	entries, err := os.ReadDir(o.To.Data)
	must(t, err)
	for _, entry := range entries {
		if info, _ := entry.Info(); info.Mode().Perm() != 0o600 || entry.Name() != "cairn.db" && entry.Name() != "cairn.db.lock" {
			t.Errorf("it holds %v", entry)
		}
	}

	// An old log would be applied to the new file.
	must(t, os.Rename(o.To.SQLitePath(), o.To.SQLitePath()+"-wal"))
	if _, err := Copy(t.Context(), o); !errors.Is(err, store.ErrHasTrail) {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsCopiedAndReported(t *testing.T) {
	eachWay(t, func(t *testing.T, tr *trailtest.Trail, o Options) {
		tr.Send(trailtest.Jobs("a", 1, 3)...)
		tr.Tamper("delete from audit_event where position = 1")
		result, err := Copy(t.Context(), o)
		must(t, err)
		if !slices.Equal(result.Report.Failures(), tr.Verify().Failures()) || result.Report.OK() {
			t.Errorf("got %q", result.Report.Failures())
		}
	})
}

func TestParseTarget(t *testing.T) {
	for to, want := range map[string]trail.Location{
		"backups/a=b":             {Data: "backups/a=b"},
		"postgresql://h/cairn":    {Database: "postgresql://h/cairn"},
		"user=pat host=h":         {Database: "user=pat host=h"},
		"mysql://pat:hunter2@h/d": {},
	} {
		got, err := ParseTarget(to)
		if got != want || (err != nil) != (want == trail.Location{}) || strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%s: got %+v, %v", to, got, err)
		}
	}
}

func BenchmarkCopy(b *testing.B) {
	const events = 100_000
	for _, from := range trailtest.Backends {
		tr := trailtest.Open(b, from.New(b))
		for n := 0; n < events; n += 500 {
			tr.Send(trailtest.Jobs("a", n+1, n+500)...)
		}
		for _, to := range trailtest.Backends {
			b.Run(from.Name+" to "+to.Name, func(b *testing.B) {
				for b.Loop() {
					mustCopy(b, Options{From: tr.Location, To: to.New(b), Key: tr.Key()})
				}
				b.ReportMetric(float64(events*b.N)/b.Elapsed().Seconds(), "events/s")
			})
		}
	}
}
