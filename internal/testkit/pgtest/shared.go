// Package pgtest gives tests a private PostgreSQL, on a temporary folder and a
// loopback port. Only tests import it.
//
// Its servers run with fsync off. That loses nothing when a process is killed,
// but it flatters any benchmark of commits.
package pgtest

import (
	"fmt"
	"os"
	"sync"
	"testing"
)

var shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

// Main runs the tests and then removes the cluster behind URL, if one started:
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
func Main(m *testing.M) int {
	code := m.Run()
	if shared.cluster != nil {
		if err := shared.cluster.remove(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest:", err)
			return 1
		}
	}
	return code
}

// URL returns a superuser's address for a new, empty database, which is dropped
// when the test ends. All tests of a package share the cluster, and so its
// roles; one that must stop the server calls Start instead.
func URL(t testing.TB) string {
	t.Helper()
	if os.Getenv(pooledVariable) != "" {
		return Pooled(t)
	}
	return Direct(t)
}

// Direct is URL, for a test that needs sessions or roles of its own, which a pooler does not give.
func Direct(t testing.TB) string {
	t.Helper()
	bin := binDir(t)
	shared.once.Do(func() { shared.cluster, shared.err = newCluster(bin) })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	c := shared.cluster
	name := c.createDatabase(t)
	t.Cleanup(func() { c.Exec(t, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
	return c.url(name)
}
