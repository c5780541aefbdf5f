package postgres_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"cairn/internal/store"
	"cairn/internal/store/postgres"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/storetest"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var must = trailtest.Must

func newTrail(t *testing.T) *trailtest.Trail {
	return trailtest.Open(t, trail.Location{Data: t.TempDir(), Database: pgtest.URL(t)})
}

func connect(t *testing.T, address string) *sql.DB {
	db, err := sql.Open("pgx", address)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func exec(t *testing.T, db *sql.DB, statement string) {
	t.Helper()
	_, err := db.ExecContext(t.Context(), statement)
	must(t, err)
}

func value(t *testing.T, db *sql.DB, query string, args ...any) (s string) {
	t.Helper()
	must(t, db.QueryRowContext(t.Context(), query, args...).Scan(&s))
	return s
}

// as returns the address of another role and database in the same cluster.
func as(t *testing.T, address, role, database string) string {
	u, err := url.Parse(address)
	must(t, err)
	u.User, u.Path = url.User(role), "/"+database
	return u.String()
}

func TestSuite(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Database {
		l := trail.Location{Database: pgtest.URL(t)}
		openReader := func(ctx context.Context) (*store.Reader, error) {
			reader, err := l.OpenCheckedReader(ctx)
			if err != nil {
				return nil, err
			}
			return reader.Reader, nil
		}
		return storetest.Database{Appender: l.OpenAppender, Reader: openReader}
	})
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	address := pgtest.URL(t)
	db := connect(t, address)
	for _, encoding := range []string{"latin1", "sql_ascii"} {
		name := value(t, db, "select current_database()") + encoding
		exec(t, db, fmt.Sprintf("create database %s encoding '%s' template template0", name, encoding))
		other := as(t, address, "postgres", name)
		if err := postgres.Migrate(t.Context(), other, other, other); err == nil || !strings.Contains(err.Error(), "ENCODING 'UTF8'") {
			t.Errorf("%s: got %v, want a refusal", encoding, err)
		}
	}
}

// atCommit runs a PL/pgSQL statement during each COMMIT that took the lock.
func atCommit(tr *trailtest.Trail, statement string) {
	tr.Tamper(`create function hook() returns trigger language plpgsql as $$ begin ` + statement + `; return null; end $$;
		create constraint trigger hook after insert or update on scratch_lock initially deferred for each row execute function hook()`)
}

func TestCommitIsDurableWhateverTheDefault(t *testing.T) {
	tr := trailtest.Open(t, trail.Location{Data: t.TempDir(), Database: pgtest.Direct(t)})
	tr.Tamper("create table seen (setting text)")
	atCommit(tr, "delete from seen; insert into seen values (current_setting('synchronous_commit'))")
	for setting, want := range map[string]string{"off": "on", "local": "on", "remote_apply": "remote_apply"} {
		tr.Tamper("alter database " + value(t, tr.Store.DB, "select current_database()") + " set synchronous_commit = " + setting)
		tr.Start()
		tr.Send(trailtest.Element("h", setting))
		if got := value(t, tr.Store.DB, "select setting from seen"); got != want {
			t.Errorf("with the default %s, committed with %s, want %s", setting, got, want)
		}
		if got := value(t, tr.Store.DB, "show synchronous_commit"); got != setting {
			t.Errorf("the setting %s outlasted its transaction", got)
		}
	}
}

func TestWarningAtCommitIsAnUnknownOutcome(t *testing.T) {
	tr := newTrail(t)
	atCommit(tr, "raise warning 'the replica did not answer'")
	batch := tr.Batch(trailtest.Jobs("h", 1, 2)...)
	if _, err := tr.Writer.Submit(t.Context(), batch); !errors.Is(err, store.ErrUnknownOutcome) {
		t.Fatalf("got %v, want an unknown outcome", err)
	}
	tr.Tamper("drop trigger hook on scratch_lock")
	if got := tr.Submit(batch); got.Duplicates != 2 {
		t.Errorf("the retry gave %+v, want 2 duplicates", got)
	}
	tr.MustVerify()
}

func TestAbortedTransactionIsNoSuccess(t *testing.T) {
	tr := newTrail(t)
	err := tr.Store.Append(t.Context(), func(tx *store.Tx) error {
		_ = tx.PutMonth(t.Context(), store.Month{Month: 13})
		return nil
	})
	if err == nil {
		t.Error("a COMMIT that rolled back was reported as durable")
	}
}

func TestMonthWaitsForItsPartitionAndNotForReaders(t *testing.T) {
	tr := newTrail(t)
	tr.Send(trailtest.Element("h", "1"))
	tr.Advance(40 * 24 * time.Hour)
	tr.Send(trailtest.Element("h", "2"))

	reader, err := connect(t, tr.Location.Database).BeginTx(context.Background(), &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
	must(t, err)
	defer func() { _ = reader.Rollback() }()
	_, err = reader.ExecContext(t.Context(), "select count(*) from audit_event, delivery, trail, month")
	must(t, err)
	must(t, tr.Store.PrepareMonths(t.Context()))
	tr.Send(trailtest.Element("h", "3"))

	if e := tr.Events(""); e[1].Month != e[0].Month || e[2].Month != e[0].Month.Next() {
		t.Errorf("the months are %v, %v and %v; want the last alone to advance", e[0].Month, e[1].Month, e[2].Month)
	}
	tr.MustVerify()
}

func TestJSONBTakesAnyContent(t *testing.T) {
	tr := trailtest.Open(t, trail.Location{Data: t.TempDir(), Database: pgtest.URL(t), JSONB: true})
	cases := []struct{ element, expression, want string }{
		{`{"v":"a\u0000b","k\u0000":1,"half":"\ud83d","literal":"C:\\u0000dir"}`,
			`concat(event->>'v', event->>'half', event->>'literal')`, "a\ufffdb\ufffd" + `C:\u0000dir`},
		{"{\"v\":\"a\xffb\"}", `event->>'v'`, "a\ufffdb"},
		{`{"id":9007199254740995,"big":18446744073709551617,"exp":1e308,"over":1e400,"price":2.50}`,
			`concat_ws(' ', event->>'id', event->>'big', event->>'price')`, "9007199254740995 18446744073709551617 2.50"},
		{`{"v":1e999999,"w":1e-999999}`, `event->>'v'`, "1e999999"},
		{`{"actor":"first","actor":"second"}`, `event->>'actor'`, "second"},
		{`{"v":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + `}`, `event is null`, "true"},
	}
	var elements []string
	for _, c := range cases {
		elements = append(elements, c.element)
	}
	tr.Send(elements...)
	events := tr.Events("")
	for i, c := range cases {
		if got := value(t, tr.Store.DB, "select "+c.expression+" from audit_event where position = $1", i); got != c.want {
			t.Errorf("%s is %q, want %q", c.expression, got, c.want)
		}
		if got := string(tr.Bytes(events[i])); got != c.element {
			t.Errorf("the bytes are %.100q, want %.100q", got, c.element)
		}
	}
	tr.MustVerify()
}
