package pgtest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// The janitor waits for the end of its input, which the kernel delivers however
// the test process dies. Unlike a parent-death signal, this also removes the
// data and works outside Linux.
const janitorScript = `read -r _; "$1" stop --mode=immediate; cd / && rm -rf "$2"`

// A folder holds a cluster's data and log, and runs PostgreSQL's programs on
// them. Neither it nor its server outlives the test process.
type folder struct {
	bin, dir string
	account  *syscall.Credential
	janitor  *exec.Cmd
	lifeline io.Closer
}

func newFolder(bin string) (*folder, error) {
	account, err := serverAccount()
	if err != nil {
		return nil, err
	}
	// Not t.TempDir, whose parent another account cannot enter.
	dir, err := os.MkdirTemp("", "pgtest-")
	if err != nil {
		return nil, err
	}
	f := &folder{bin: bin, dir: dir, account: account}
	if account != nil {
		err = os.Chown(dir, int(account.Uid), int(account.Gid))
	}
	if err == nil {
		err = f.startJanitor()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	return f, nil
}

func (f *folder) startJanitor() (err error) {
	f.janitor = f.command("/bin/sh", "-c", janitorScript, "pgtest", filepath.Join(f.bin, "pg_ctl"), f.dir)
	// Its own process group keeps it out of reach of the Ctrl-C that ends the tests.
	f.janitor.SysProcAttr.Setpgid = true
	f.lifeline, err = f.janitor.StdinPipe()
	if err != nil {
		return err
	}
	return f.janitor.Start()
}

func (f *folder) dataDir() string { return filepath.Join(f.dir, "data") }

func (f *folder) remove() error {
	// Closing the janitor's input sets it to work.
	closeErr := f.lifeline.Close()
	waitErr := f.janitor.Wait()
	if err := errors.Join(closeErr, waitErr); err != nil {
		return fmt.Errorf("removing %s: %w", f.dir, err)
	}
	return nil
}

func (f *folder) run(program string, args ...string) error {
	if out, err := f.command(filepath.Join(f.bin, program), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

func (f *folder) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...) //nolint:gosec // only sh and the programs that binDir found
	cmd.Dir = f.dir
	cmd.Env = append(cmd.Environ(), "PGDATA="+f.dataDir(), "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: f.account}
	return cmd
}
