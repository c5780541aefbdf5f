//go:build interop

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cairn/internal/testkit/testenv"
)

// A syslogTrial is a server with the source net, and a recipe from the manual that
// has been pointed at it.
type syslogTrial struct {
	*Server
	recipe string
}

func newSyslogTrial(t *testing.T, scheme, heading string) syslogTrial {
	s, ca, address := NewServer(t, ""), testenv.NewAuthority(t), testenv.FreeAddress(t)
	cert, key := ca.Issue(t, "cairn.example.org")
	configuration := syslogSource("net", scheme+"://"+address)
	if scheme == "tls" {
		configuration += fmt.Sprintf("tls_cert = %q\ntls_key = %q\ntls_client_ca = %q\n", cert, key, ca.File)
	}
	s.Write("cairn.toml", configuration)
	s.Start("--config", "cairn.toml")

	manual, err := os.ReadFile("../../docs/guides/syslog.md")
	must(t, err)
	recipe := regexp.MustCompile("(?s)### " + heading + "\n.*?```\\w*\n(.*?)```").FindSubmatch(manual)[1]
	_, port, _ := net.SplitHostPort(address)
	cert, key = ca.Issue(t, "host")
	return syslogTrial{s, strings.NewReplacer(
		`Peers="cairn.example.org"`, `Peers="cairn.example.org"`, "cairn.example.org", "127.0.0.1", "6514", port, "5514", port,
		"/etc/cairn/ca.pem", ca.File, "/etc/cairn/host.pem", cert, "/etc/cairn/host.key", key,
	).Replace(string(recipe))}
}

// edit changes the recipe as the manual says to.
func (s *syslogTrial) edit(pattern, with string) {
	s.recipe = regexp.MustCompile(pattern).ReplaceAllString(s.recipe, with)
}

// relay starts a daemon that reads the socket log in the server's folder, and checks
// what becomes of the messages written there, before and after Cairn restarts.
func (s *syslogTrial) relay(daemon *exec.Cmd, stream bool) {
	t, output := s.t, &syncBuffer{}
	daemon.Dir, daemon.Stdout, daemon.Stderr = s.Dir, output, output
	must(t, daemon.Start())
	t.Cleanup(func() {
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
		if t.Failed() {
			t.Logf("%s said:\n%s", daemon, output)
		}
	})
	socket := filepath.Join(s.Dir, "log")
	Await(t, "the daemon's socket", func() bool { _, err := os.Stat(socket); return err == nil })
	log := func(tag, lines string) {
		cmd := exec.Command(testenv.Program(t, "logger", "bsdutils"), "--socket", socket, "--priority", "auth.info", "--tag", tag, "--id")
		cmd.Stdin = strings.NewReader(lines)
		must(t, cmd.Run())
	}
	const login = "Accepted password for zoë from 192.0.2.7 port 22 ssh2"
	log("sshd", login)
	log("job", strings.Repeat("the same\n", 100))
	e := awaitSyslog(s.Server, "source:net type:sshd", 1)[0]
	if e.Text != login || e.Actor != "zoë" || e.IP != "192.0.2.7" || e.Sender == "127.0.0.1" || e.ReceivedAt.Sub(e.OccurredAt).Abs() > patience {
		t.Errorf("got %+v", e)
	}
	awaitSyslog(s.Server, `source:net type:job text:"the same"`, 100)
	if stream {
		s.Stop()
		log("meanwhile", strings.Repeat("while Cairn was stopped\n", 20))
		s.Start("--config", "cairn.toml")
		awaitSyslog(s.Server, "source:net type:meanwhile", 20)
	}
	Contains(t, s.Get("/api/findings"), `"findings":[]`)
}

func TestInteropRsyslog(t *testing.T) {
	for _, way := range []string{"tls", "tcp", "udp", "tcp-3164", "tls-3164", "udp-3164"} {
		t.Run(way, func(t *testing.T) {
			scheme, older := strings.CutSuffix(way, "-3164")
			s := newSyslogTrial(t, scheme, "rsyslog")
			if scheme != "tls" {
				s.edit(`global\([^)]*\)|StreamDriver=.*`, "")
				s.edit(`protocol="tcp"`, `protocol="`+scheme+`"`)
			}
			if older {
				s.edit(`template=.*`, "")
			}
			s.Write("rsyslog.conf", fmt.Sprintf(`global(workDirectory=%q)
				module(load="imuxsock" SysSock.Use="off")
				input(type="imuxsock" Socket="%[1]s/log")
				%s`, s.Dir, strings.Replace(s.recipe, "action.", `action.resumeInterval="1" action.`, 1)))
			daemon := exec.Command(testenv.Program(t, "rsyslogd", "rsyslog"), "-n", "-f", filepath.Join(s.Dir, "rsyslog.conf"), "-iNONE")
			daemon.Env = []string{"TZ=UTC"}
			s.relay(daemon, scheme != "udp")
		})
	}
}

func TestInteropSyslogNG(t *testing.T) {
	for _, way := range []string{"tls", "tcp", "udp", "tcp-3164", "tls-3164", "udp-3164"} {
		t.Run(way, func(t *testing.T) {
			scheme, older := strings.CutSuffix(way, "-3164")
			s := newSyslogTrial(t, scheme, "syslog-ng")
			if scheme != "tls" {
				s.edit(`tls\(.*`, "")
				s.edit(`"tls"`, `"`+scheme+`"`)
			}
			if older {
				s.edit(`syslog\(`, "network(")
			}
			s.Write("syslog-ng.conf", fmt.Sprintf("@version: current\noptions { time-reopen(1); };\nsource s_src { unix-dgram(\"%s/log\"); };\n%s", s.Dir, s.recipe))
			// It is only unpacked, so it must be told where its libraries are.
			program := testenv.Program(t, "syslog-ng", "syslog-ng-core")
			libraries := filepath.Join(program, "../../lib/syslog-ng")
			modules, _ := filepath.Glob(libraries + "/[0-9]*")
			in := func(name string) string { return filepath.Join(s.Dir, name) }
			daemon := exec.Command(program, "--foreground", "--stderr", "--no-caps", "--module-path", strings.Join(modules, ":"),
				"--cfgfile", in("syslog-ng.conf"), "--persist-file", in("persist"), "--pidfile", in("pid"), "--control", in("control"))
			daemon.Env = []string{"TZ=UTC", "LD_LIBRARY_PATH=" + libraries}
			s.relay(daemon, scheme != "udp")
		})
	}
}

func TestInteropLogger(t *testing.T) {
	testenv.Program(t, "logger", "bsdutils")
	for _, flags := range []string{"--tcp --octet-count", "--tcp", "--udp", "--tcp --octet-count --rfc3164", "--tcp --rfc3164", "--udp --rfc3164"} {
		t.Run(flags, func(t *testing.T) {
			s := newSyslogTrial(t, flags[2:5], "logger")
			s.edit("--tcp --octet-count", flags)
			if out, err := exec.Command("sh", "-c", s.recipe).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			if e := awaitSyslog(s.Server, "source:net", 1)[0]; e.Type != "deploy" || e.Text != "released 1.4.2" || e.Sender == "127.0.0.1" {
				t.Errorf("got %+v", e)
			}
		})
	}
}
