package e2e

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"

	"cairn/internal/event"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/testenv"
)

func syslogSource(name, listen string) string {
	return fmt.Sprintf("[[source]]\nname = %q\nkind = 'syslog'\nlisten = %q\n", name, listen)
}

// sendSyslog sends the texts first to last, on a connection that stays open.
func sendSyslog(t *testing.T, address string, first, last int) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	for n := first; n <= last; n++ {
		_, err := fmt.Fprintf(conn, "<86>1 - h1 app - - - %d\n", n)
		must(t, err)
	}
	return conn
}

// awaitSyslog returns the events that match q, oldest first, once there are n.
func awaitSyslog(s *Server, q string, n int) (events []event.Event) {
	s.t.Helper()
	Await(s.t, fmt.Sprint(n, " of ", q), func() bool {
		events = GetJSON[struct{ Events []event.Event }](s, "/api/events?limit=1000&clock=received&q="+url.QueryEscape(q)).Events
		return len(events) >= n
	})
	if len(events) != n {
		s.t.Fatalf("got %d of %s, want %d", len(events), q, n)
	}
	slices.SortFunc(events, func(a, b event.Event) int { return int(a.Position - b.Position) })
	return events
}

func TestSyslogThroughAnOutageACrashAndAStop(t *testing.T) {
	t.Parallel()
	cluster, address := pgtest.Start(t), testenv.FreeAddress(t)
	s := NewServer(t, cluster.URL(t))
	s.Write("cairn.toml", syslogSource("net", "tcp://"+address))
	s.Start("--config", "cairn.toml")
	sendSyslog(t, address, 1, 100)
	awaitSyslog(s, "source:net", 100)

	cluster.Stop(t)
	sendSyslog(t, address, 101, 500)
	s.Stop()
	Contains(t, s.Output(), "stay in the spool")
	cluster.Restart(t)
	s.Start("--config", "cairn.toml").Kill() // at some point of the replay

	s.Start("--config", "cairn.toml")
	sendSyslog(t, address, 501, 900)
	s.Stop()
	s.Start()
	for i, e := range awaitSyslog(s, "source:net", 900) {
		if e.Text != fmt.Sprint(i+1) {
			t.Fatalf("message %d is %q", i+1, e.Text)
		}
	}
	Contains(t, s.Get("/api/findings"), `"findings":[]`)
	s.Stop()
	Contains(t, s.Run(0, "verify"), "OK")
}

func TestSyslogFollowsTheConfiguration(t *testing.T) {
	t.Parallel()
	s, first, second := NewServer(t, ""), testenv.FreeAddress(t), testenv.FreeAddress(t)
	kept := syslogSource("net", "tcp://"+first)
	s.Write("cairn.toml", kept)
	s.Start("--config", "cairn.toml")
	s.Want(401, "/api/ingest/net", ingestToken, []byte("<86>1 - h1 app - - - x"))
	Contains(t, s.Get("/metrics"), `cairn_syslog_lost_total{cause="kernel",source="net"} 0`)
	conn := sendSyslog(t, first, 1, 1)

	s.Write("cairn.toml", syslogSource("taken", "tcp://"+strings.TrimPrefix(s.URL, "http://")))
	s.Signal(syscall.SIGHUP)
	s.AwaitOutput(`the reload failed.*cairn.toml:4.*choose another address`)
	s.Write("cairn.toml", kept+syslogSource("more", "tcp://"+second))
	s.Signal(syscall.SIGHUP)
	s.AwaitOutput(`reloaded`)

	_, err := fmt.Fprintln(conn, "on the first connection")
	must(t, err)
	sendSyslog(t, second, 1, 1)
	awaitSyslog(s, "source:net", 2)
	awaitSyslog(s, "source:more", 1)
}
