package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Standby returns a running cluster that streams from this one. It has every database that is here.
func (c *Cluster) Standby(t testing.TB) *Cluster {
	t.Helper()
	f, err := newFolder(c.bin)
	if err != nil {
		t.Fatal(err)
	}
	standby := &Cluster{folder: f}
	t.Cleanup(func() {
		if err := standby.remove(); err != nil {
			t.Error(err)
		}
	})
	err = f.run("pg_basebackup", "--dbname", c.url("postgres"), "--pgdata", f.dataDir(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	if err == nil {
		err = standby.startOnFreePort()
	}
	if err != nil {
		t.Fatal(err)
	}
	return standby
}

// Promote makes a standby a primary, and returns once it takes writes.
func (c *Cluster) Promote(t testing.TB) {
	t.Helper()
	c.Exec(t, "select pg_promote()")
}

// Set changes a setting of the whole server, and returns once new statements have it.
func (c *Cluster) Set(t testing.TB, name, value string) {
	t.Helper()
	c.Exec(t, fmt.Sprintf("alter system set %s = '%s'", name, value))
	// The sleep is for the checkpointer, which tells the sessions whether to wait for a standby.
	c.Exec(t, "select pg_reload_conf(), pg_sleep(0.2)")
}

// AwaitStandby returns once a standby has replayed all that this cluster has committed.
func (c *Cluster) AwaitStandby(t testing.TB) {
	t.Helper()
	c.Exec(t, `do $$ declare goal pg_lsn := pg_current_wal_flush_lsn(); begin
		while not exists (select from pg_stat_replication where replay_lsn >= goal) loop
			perform pg_sleep(0.01), pg_stat_clear_snapshot();
		end loop; end $$`)
}

// Address is the server's host and port.
func (c *Cluster) Address() string { return fmt.Sprint("127.0.0.1:", c.port) }

// Freeze stops the server's processes until the test ends. Its connections stay open, and the
// kernel goes on accepting new ones.
func (c *Cluster) Freeze(t testing.TB) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(c.dataDir(), "postmaster.pid"))
	if err != nil {
		t.Fatal(err)
	}
	postmaster, _, _ := strings.Cut(string(text), "\n")
	freeze(t, postmaster)
	children, err := exec.Command("pgrep", "-P", postmaster).Output() //nolint:gosec // a process id
	if err != nil {
		t.Fatal(err)
	}
	for child := range strings.FieldsSeq(string(children)) {
		freeze(t, child)
	}
}

func freeze(t testing.TB, process string) {
	t.Helper()
	pid, err := strconv.Atoi(process)
	if err == nil {
		err = syscall.Kill(pid, syscall.SIGSTOP)
	}
	if err != nil && !errors.Is(err, syscall.ESRCH) {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
}
