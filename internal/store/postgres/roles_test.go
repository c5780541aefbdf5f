package postgres_test

import (
	"database/sql"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/postgres"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
	"cairn/internal/writer"
	"cairn/internal/writer/watch"
)

func TestSplitRoles(t *testing.T) {
	address := pgtest.Direct(t)
	super := connect(t, address)
	name := value(t, super, "select current_database()")
	roles := postgres.Roles{Database: name + " Trail=`:x\\'", Admin: name + "-admin", Writer: name + `-"Writer`, Reader: name + "-reader"}
	pgtest.Psql(t, address, roles.SQL())
	l := trail.Location{
		Data: t.TempDir(), AdminDatabase: as(t, address, roles.Admin, roles.Database),
		Database: as(t, address, roles.Writer, roles.Database), ReadDatabase: as(t, address, roles.Reader, roles.Database),
	}
	if err := postgres.Migrate(t.Context(), l.Database, l.Database, l.Database); err == nil || !strings.Contains(err.Error(), "--admin-database") {
		t.Errorf("migrating as the writer gave %v, want advice", err)
	}

	tr := trailtest.Open(t, l)
	tr.Send(trailtest.Element("h", "1", "one"))
	// Once the tables are there, a server needs no admin role.
	tr.Location.AdminDatabase = ""
	tr.Start()
	must(t, tr.Store.PrepareMonths(t.Context()))
	tr.Advance(40 * 24 * time.Hour)
	tr.Send(trailtest.Element("h", "1", "other"))
	must(t, tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: tr.Findings(event.Open)[0].ID, By: "admin"}))
	for range 2 {
		must(t, tr.Writer.Tick(t.Context(), watch.NewPolicy(nil), []store.Refusals{{Source: "agents", Count: 1, LastAt: tr.Now()}}))
	}
	must(t, tr.Writer.Retire(t.Context(), writer.Decision{SenderKey: event.SenderKey{Source: "agents", Sender: "h"}}))
	if e := tr.Events("source:agents"); e[1].Month != e[0].Month.Next() {
		t.Errorf("the months are %v and %v", e[0].Month, e[1].Month)
	}

	admin, reader := connect(t, l.AdminDatabase), connect(t, l.ReadDatabase)
	denied := func(db *sql.DB, statements ...string) {
		t.Helper()
		for _, statement := range statements {
			_, err := db.ExecContext(t.Context(), statement)
			if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || pgErr.Code != "42501" {
				t.Errorf("%s as %s: got %v, want a denial", statement, value(t, db, "select current_user"), err)
			}
		}
	}
	const tables = "select string_agg(relname, ' ') from pg_class where relnamespace = 'public'::regnamespace and relkind in ('r', 'p') and "
	record := strings.Fields(value(t, admin, tables+"relname ~ '^(audit_event|delivery|segment_chunk)'"))
	if len(record) != 9 {
		t.Errorf("the record is in %v, want three tables and six partitions", record)
	}
	for _, table := range record {
		denied(tr.Store.DB, "update "+table+" set month = month", "delete from "+table, "truncate "+table, "drop table "+table)
	}
	for table := range strings.FieldsSeq(value(t, admin, tables+"not relispartition")) {
		exec(t, tr.Store.DB, "select from "+table)
		exec(t, reader, "select from "+table)
	}
	for table := range strings.FieldsSeq(value(t, admin, tables+"true")) {
		if value(t, admin, "select has_table_privilege($1, $2, 'insert, update, delete, truncate, trigger, references')", roles.Reader, table) != "false" {
			t.Errorf("the reader can write to %s", table)
		}
	}
	denied(reader, "select make_month(209901)", "select from scratch_lock for share", "do $$ begin lock table audit_event; end $$", "create table t ()", "create temp table t ()")
	denied(tr.Store.DB, "create table t ()", "delete from tile", "delete from epoch", "delete from scratch_lock")
	tr.MustVerify()

	// The writer's role is enough to remove a row that Cairn did not write.
	exec(t, admin, "insert into month values (200001, 0, now(), 0)")
	must(t, tr.Writer.Ping(t.Context()))
	must(t, tr.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: tr.Findings(event.Open)[0].ID, By: "admin", Note: "known"}))
	tr.MustVerify()
}

// Up to PostgreSQL 14, each new database lets every role create objects in public. The test
// makes any version do that, by way of the template.
func TestOnlyTheAdminCanCreateObjects(t *testing.T) {
	address := pgtest.Start(t).URL(t)
	pgtest.Psql(t, address, `alter database template0 allow_connections true;
\connect template0
grant create on schema public to public;`)
	pgtest.Psql(t, address, postgres.Roles{Database: "cairn", Admin: "a", Writer: "w", Reader: "r"}.SQL())
	admin, writer, reader := as(t, address, "a", "cairn"), as(t, address, "w", "cairn"), as(t, address, "r", "cairn")

	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	must(t, postgres.Migrate(t.Context(), admin, writer, reader))
	for _, role := range []string{writer, reader} {
		for _, statement := range []string{"create table t ()", "create function f() returns int language sql as 'select 1'"} {
			_, err := connect(t, role).ExecContext(t.Context(), statement)
			if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || pgErr.Code != "42501" {
				t.Errorf("%s at %s: got %v, want a denial", statement, role, err)
			}
		}
	}
	const advice = "revoke create on schema"
	if strings.Contains(log.String(), advice) {
		t.Errorf("a closed schema gave a warning: %s", &log)
	}

	pgtest.Psql(t, as(t, address, "postgres", "cairn"), "grant create on schema public to public")
	must(t, postgres.Migrate(t.Context(), admin, writer, reader))
	if !strings.Contains(log.String(), advice) {
		t.Errorf("an open schema gave no warning: %s", &log)
	}
}

func TestRolesNeedNoSuperuser(t *testing.T) {
	address := pgtest.Start(t).URL(t)
	pgtest.Psql(t, address, "create role manager login createrole createdb")
	pgtest.Psql(t, as(t, address, "manager", "postgres"), postgres.Roles{Database: "cairn", Admin: "a", Writer: "w", Reader: "r"}.SQL())
	must(t, postgres.Migrate(t.Context(), as(t, address, "a", "cairn"), as(t, address, "w", "cairn"), as(t, address, "r", "cairn")))
}
