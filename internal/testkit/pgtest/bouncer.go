package pgtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"testing"

	"cairn/internal/testkit/testenv"
)

// pooledVariable, if set, makes URL do as Pooled does.
const pooledVariable = "PGTEST_POOLED"

// Pooled is URL, behind a PgBouncer that hands out a connection for each transaction.
func Pooled(t testing.TB) string {
	t.Helper()
	program, address := testenv.Program(t, "pgbouncer", "pgbouncer"), testenv.FreeAddress(t)
	pooled, err := url.Parse(Direct(t))
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(address)
	settings := shared.cluster.dir + pooled.Path + ".ini"
	// Taking the servers in turn shows up anything that relies on keeping one.
	text := fmt.Appendf(nil, `
[databases]
* = host=127.0.0.1 port=%s user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
`, pooled.Port(), port)
	if err := os.WriteFile(settings, text, 0o644); err != nil { //nolint:gosec // another account reads it, and it holds no secret
		t.Fatal(err)
	}
	testenv.Daemon(t, shared.cluster.command(program, settings), address)
	pooled.Host = address
	return pooled.String()
}
