package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"cairn/internal/testkit/testenv"
)

// binDir finds the server's programs, which Debian keeps off PATH.
func binDir(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("initdb"); err == nil {
		// The other programs may not be beside a link.
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			t.Fatal(err)
		}
		return filepath.Dir(target)
	}
	versions, _ := filepath.Glob("/usr/lib/postgresql/[0-9][0-9]/bin/initdb")
	if len(versions) == 0 {
		testenv.Missing(t, "postgresql")
	}
	return filepath.Dir(versions[len(versions)-1])
}

// serverAccount is nil unless the tests run as root, which PostgreSQL refuses.
func serverAccount() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	u, err := user.Lookup("postgres")
	if err != nil {
		u, err = user.Lookup("nobody")
	}
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL does not run as root: %w; run the tests as another user", err)
	}
	uid, uidErr := strconv.Atoi(u.Uid)
	gid, gidErr := strconv.Atoi(u.Gid)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}
