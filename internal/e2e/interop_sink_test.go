//go:build interop

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
)

func TestInteropSinksToRsyslog(t *testing.T) {
	s, ca := NewServer(t, ""), testenv.NewAuthority(t)
	cert, key := ca.Issue(t, "logs")
	sinks, inputs, address := "", "", ""
	for _, scheme := range []string{"udp", "tls", "tcp"} {
		address = testenv.FreeAddress(t)
		_, port, _ := net.SplitHostPort(address)
		sinks += fmt.Sprintf("[[sink]]\nname = %q\nkind = 'syslog'\nurl = '%[1]s://%s'\nca_file = %q\nq = 'source:agents'\n", scheme, address, ca.File)
		inputs += fmt.Sprintf(`input(%s address="127.0.0.1" port=%q name=%q)`+"\n", map[string]string{
			"udp": `type="imudp"`, "tcp": `type="imtcp"`, "tls": `type="imtcp" StreamDriver.Name="gtls" StreamDriver.Mode="1" StreamDriver.AuthMode="anon"`,
		}[scheme], port, scheme)
	}
	s.Write("cairn.toml", sinks)
	s.Write("rsyslog.conf", fmt.Sprintf(`global(DefaultNetstreamDriverCertFile=%q DefaultNetstreamDriverKeyFile=%q)
		module(load="imudp") module(load="imtcp") %s
		template(name="parsed" type="string" string="%%inputname%% %%syslogfacility%% %%hostname%% %%msgid%% %%structured-data%% %%msg%%\n")
		action(type="omfile" file="%s/out" template="parsed")`, cert, key, inputs, s.Dir))
	testenv.Daemon(t, exec.Command(testenv.Program(t, "rsyslogd", "rsyslog"), "-n", "-f", filepath.Join(s.Dir, "rsyslog.conf"), "-iNONE"), address)

	s.Start("--config", "cairn.toml").Send(append(trailtest.Jobs("web-01", 1, 20), trailtest.Element("web-01", "big", strings.Repeat("é", 50_000)))...)
	var out []byte
	Await(t, "every message", func() bool {
		out, _ = os.ReadFile(filepath.Join(s.Dir, "out"))
		return strings.Count(string(out), "}\n") == 3*21
	})
	for _, scheme := range []string{"udp", "tls", "tcp"} {
		Contains(t, string(out), scheme+` 13 web-01 syscall [cairn@32473 position="23" source="agents"] {"position":23,`)
	}
}
