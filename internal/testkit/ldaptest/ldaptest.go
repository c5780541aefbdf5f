// Package ldaptest runs Debian's slapd for tests, with the entries in people.ldif.
// Only the service account may read, and an empty password binds anonymously.
package ldaptest

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cairn/internal/testkit/testenv"
)

// The names in people.ldif. Each person's password is their uid and "-pw".
const (
	Base            = "dc=example,dc=org"
	Service         = "cn=service," + Base
	ServicePassword = "service-pw"
	Auditors        = "cn=auditors," + Base
	Admins          = "cn=admins," + Base
)

//go:embed people.ldif
var people string

const settings = `include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/nis.schema
include /etc/ldap/schema/inetorgperson.schema
modulepath /usr/lib/ldap
moduleload back_mdb
allow bind_anon_dn
TLSCertificateFile %q
TLSCertificateKeyFile %q
database mdb
dbnosync
suffix %q
directory %q
access to * by dn.exact=%q read by anonymous auth
`

// A Server listens on loopback until Stop, or the end of the test.
type Server struct {
	// URL also takes StartTLS, and TLSURL is ldaps.
	URL, TLSURL, CAFile string
	Stop                func()
}

// Start skips the test if slapd is not installed.
func Start(t testing.TB) *Server {
	t.Helper()
	slapd, dir := testenv.Program(t, "slapd", "slapd"), t.TempDir()
	cert, key := testenv.Certificate(t)
	file := filepath.Join(dir, "slapd.conf")
	if err := os.WriteFile(file, fmt.Appendf(nil, settings, cert, key, Base, dir, Service), 0o600); err != nil {
		t.Fatal(err)
	}
	load := exec.Command(slapd, "-T", "add", "-f", file) //nolint:gosec // the program under test
	load.Stdin = strings.NewReader(people)
	if out, err := load.CombinedOutput(); err != nil {
		t.Fatalf("loading the directory: %v\n%s", err, out)
	}
	secure := testenv.FreeAddress(t)
	s := &Server{URL: "ldap://" + testenv.FreeAddress(t), TLSURL: "ldaps://" + secure, CAFile: cert}
	s.Stop = testenv.Daemon(t, exec.Command(slapd, "-d", "0", "-f", file, "-h", s.URL+" "+s.TLSURL), secure) //nolint:gosec // as above
	return s
}
