package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
)

// as returns the address of another database in the cluster, as another role.
func as(t *testing.T, address, role, database string) string {
	u, err := url.Parse(address)
	must(t, err)
	u.User, u.Path = url.User(role), database
	return u.String()
}

func execute(t *testing.T, address, statement string) error {
	conn, err := pgx.Connect(t.Context(), address)
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), statement)
	return err
}

// Postgres runs one of its client programs in the working folder.
func (s *Server) Postgres(program string, args ...string) {
	s.t.Helper()
	if out, err := s.command(s.t.Context(), testenv.Program(s.t, program, "postgresql-client"), args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func TestThroughPgBouncer(t *testing.T) {
	t.Parallel()
	s := NewServer(t, pgtest.Pooled(t)).Start()
	s.Send(trailtest.Jobs("a", 1, 3)...)
	s.Send(trailtest.Jobs("a", 2, 5)...)
	Contains(t, s.Get("/api/count?q=job"), `"count":5,`)
	s.Run(0, "verify")
}

func TestDatabaseOutage(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Start(t)
	s := NewServer(t, cluster.URL(t)).Start()
	s.Send(trailtest.Jobs("a", 1, 2)...)
	cluster.Stop(t)
	reply := s.Want(503, "/api/ingest", ingestToken, trailtest.Array(trailtest.Jobs("a", 2, 4)...))
	if reply.Header.Get("Retry-After") == "" || strings.Contains(reply.Body, "127.0.0.1") {
		t.Errorf("got %+v", reply)
	}
	s.Want(503, "/readyz", "", nil)
	s.Want(503, "/api/events", readToken, nil)
	s.Want(200, "/healthz", "", nil)

	cluster.Restart(t)
	Await(t, "readiness", func() bool { reply, _ := s.Try(s.URL+"/readyz", "", nil); return reply.Status == 200 })
	s.Send(trailtest.Jobs("a", 2, 4)...)
	Contains(t, s.Get("/api/count?q=source:agents"), `"count":4,`)
	s.Stop() // which stores the records of that count and of the stop
	Contains(t, s.Run(0, "verify"), verified(6))
}

func TestIngestOutlivesTheReadDatabase(t *testing.T) {
	t.Parallel()
	s := NewServer(t, pgtest.URL(t))
	s.Start("--read-database", as(t, s.Database, "postgres", "absent"))
	s.Send(trailtest.Jobs("a", 1, 2)...)
	s.Want(200, "/readyz", "", nil)
	s.Want(503, "/api/count", readToken, nil)
	Contains(t, s.Get("/metrics"), "cairn_trail_readable 0")
	Contains(t, s.Run(0, "verify"), verified(2))
}

func TestSplitRoles(t *testing.T) {
	t.Parallel()
	superuser := pgtest.Start(t).URL(t)
	role := func(name string) string { return as(t, superuser, "cairn_"+name, "cairn") }
	s := NewServer(t, role("writer"))
	pgtest.Psql(t, superuser, s.Run(0, "roles"))
	Contains(t, s.Run(2, "migrate"), "--admin-database")
	s.Run(0, "migrate", "--admin-database", role("admin"), "--read-database", role("reader"))
	s.Start("--read-database", role("reader"))
	s.Send(trailtest.Element("a", "1", "one"), trailtest.Element("a", "1", "other"))
	s.Want(204, fmt.Sprintf("/api/findings/%d/acknowledge", atStart+2), adminToken, []byte(`{"note":"seen"}`))
	Contains(t, s.Get("/api/count"), fmt.Sprintf(`"count":%d,`, atStart+4))
	s.Stop() // which stores the records of that count and of the stop
	for _, c := range [][2]string{
		{"writer", "update audit_event set actor = ''"}, {"writer", "delete from audit_event"}, {"writer", "truncate delivery"},
		{"reader", "update epoch set checkpoint = ''"}, {"reader", "insert into audit_event select * from audit_event"},
	} {
		if err := execute(t, role(c[0]), c[1]); err == nil || !strings.Contains(err.Error(), "permission denied") {
			t.Errorf("%q: %v", c, err)
		}
	}
	s.Database = role("reader")
	Contains(t, s.Run(0, "verify"), verified(6))
}
