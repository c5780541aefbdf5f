package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// A Cluster is one PostgreSQL server with its own data.
type Cluster struct {
	*folder
	port      int
	stopped   bool
	fsync     bool
	databases atomic.Int64
}

// Start returns a running cluster that belongs to this test and ends with it.
func Start(t testing.TB) *Cluster {
	t.Helper()
	c, err := newCluster(binDir(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.remove(); err != nil {
			t.Error(err)
		}
	})
	return c
}

// URL returns a superuser's address for a new, empty database.
func (c *Cluster) URL(t testing.TB) string {
	t.Helper()
	return c.url(c.createDatabase(t))
}

// Stop ends the server as a crash would: connections drop, and the next start
// replays the write-ahead log. It does nothing to a stopped server.
func (c *Cluster) Stop(t testing.TB) {
	t.Helper()
	if c.stopped {
		return
	}
	if err := c.run("pg_ctl", "stop", "--mode=immediate"); err != nil {
		t.Fatal(err)
	}
	c.stopped = true
}

// Restart stops the server if it is running, and returns once it accepts
// connections again at the same address.
func (c *Cluster) Restart(t testing.TB) {
	t.Helper()
	c.Stop(t)
	if err := c.start(); err != nil {
		t.Fatal(err)
	}
	c.stopped = false
}

// Revive is Restart, for a server that may have given up by itself.
func (c *Cluster) Revive(t testing.TB) {
	t.Helper()
	_ = c.run("pg_ctl", "stop", "--mode=immediate")
	c.stopped = true
	c.Restart(t)
}

func newCluster(bin string) (*Cluster, error) {
	f, err := newFolder(bin)
	if err != nil {
		return nil, err
	}
	c := &Cluster{folder: f}
	if err := c.initialise(); err != nil {
		return nil, errors.Join(err, f.remove())
	}
	return c, nil
}

func (c *Cluster) initialise() error {
	if err := c.createData(); err != nil {
		return err
	}
	return c.startOnFreePort()
}

func (c *Cluster) startOnFreePort() (err error) {
	// Another process can take a free port before PostgreSQL binds it.
	for range 3 {
		c.port, err = freePort()
		if err != nil {
			return err
		}
		err = c.start()
		if err == nil {
			break
		}
	}
	return err
}

func (c *Cluster) start() error {
	options := fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories= -c fsync=%t -c max_connections=200", c.port, c.fsync)
	log := filepath.Join(c.dir, "log")
	if err := c.run("pg_ctl", "start", "--wait", "--log", log, "--options", options); err != nil {
		said, _ := os.ReadFile(log)
		return fmt.Errorf("%w%s", err, said)
	}
	return nil
}

func freePort() (int, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port, nil
}

func (c *Cluster) url(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", c.port, database)
}

func (c *Cluster) createDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("test_%d", c.databases.Add(1))
	c.Exec(t, "CREATE DATABASE "+name)
	return name
}

// Exec runs a statement as the superuser, in the database postgres.
func (c *Cluster) Exec(t testing.TB, sql string) {
	t.Helper()
	// Not t.Context, which is already cancelled when clean-ups run.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, c.url("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

// Durable returns a database on a cluster of its own that syncs its commits to
// disk, as the others do not. Benchmarks need that to be honest.
func Durable(t testing.TB) string {
	t.Helper()
	c := Start(t)
	c.fsync = true
	c.Restart(t)
	return c.URL(t)
}
