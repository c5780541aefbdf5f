package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
)

func TestARuleReachesAPersonWhoThenHoldsACheckpoint(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		heard := &syncBuffer{}
		chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(heard, r.Body) }))
		defer chat.Close()
		hear := func(text string) { Await(t, text, func() bool { return strings.Contains(heard.String(), text) }) }
		configure := func(url string) {
			s.Write("cairn.toml", fmt.Sprintf("[[rule]]\nname = 'wipe'\nq = '\"rm -rf /\"'\n[[sink]]\nname = 'chat'\nkind = 'slack'\nsummary = 'off'\nurl = %q", url))
		}
		configure("http://" + testenv.FreeAddress(t) + "/hunter2")
		Contains(t, s.Run(0, "config", "check", "cairn.toml"), "1 source, 1 sink and 1 rule")
		s.Start("--config", "cairn.toml")
		s.Send(trailtest.Element("web-01", "1", "rm -rf /srv"))

		admin := s.AsClient(adminToken)
		Await(t, "the failure", func() bool {
			return regexp.MustCompile(`chat +slack +failing .* connect at`).MatchString(admin.Run(0, "sinks"))
		})
		if shown := s.Get("/api/sinks") + s.Get("/metrics") + s.Output(); strings.Contains(shown, "hunter2") || strings.Contains(shown, `failures_total{sink="chat"} 0`) {
			t.Errorf("it shows %s", shown)
		}
		configure(chat.URL)
		s.Signal(syscall.SIGHUP)
		hear("On agents/web-01, ")
		Contains(t, heard.String(), s.URL+"/findings/", "Rule finding opened")
		s.Send(trailtest.Element("web-01", "2", "rm -rf /home"))
		hear("Rule finding matched again")

		s.Want(403, "/api/sinks/chat/move", readToken, []byte(`{"to":"now"}`))
		Contains(t, admin.Run(2, "sinks", "move", "chat", "999"), "has not reached")
		Contains(t, admin.Run(2, "sinks", "move", "cat", "0"), `no sink is named "cat"`)
		admin.Run(0, "sinks", "move", "chat", "beginning", "--note", "again")
		hear("2 changes to findings")
		admin.Run(0, "sinks", "summary", "chat")
		hear("Keep this checkpoint")
		if strings.Contains(heard.String(), "rm -rf") {
			t.Errorf("the chat was told a command line: %s", heard)
		}
		// As it is copied from a chat, with no final newline.
		s.Write("kept", strings.ReplaceAll(strings.Trim(strings.Split(heard.String(), "```")[1], `\n`), `\n`, "\r\n"))
		Contains(t, s.Run(0, "verify", "--checkpoint", "kept"), "OK")
	})
}

func TestConfigCheckNamesEachLineAtFault(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	s.Write("bad.toml", "[[source]]\nname = 'a'\nkind = 'unisssh'\n\n[[sink]]\nname = 'b'\nkind = 'syslog'\nurl = 'tls://h'\nca_file = 'absent.pem'")
	Contains(t, s.Run(1, "config", "check", "--config", "bad.toml"), `bad.toml:3: source "a": unknown kind`, `bad.toml:9: sink "b": ca_file`)
	Contains(t, s.Run(2, "config", "check", "absent.toml"), "absent.toml")
	if _, err := os.Stat(s.Location().Data); err == nil {
		t.Error("it made a data folder")
	}
}

func TestPrometheusAlerts(t *testing.T) {
	t.Parallel()
	const rules = "../../deploy/prometheus-alerts.yml"
	promtool := testenv.Program(t, "promtool", "prometheus")
	for _, args := range [][]string{{"check", "rules", "--lint-fatal", rules}, {"test", "rules", "testdata/alerts_test.yml"}} {
		if out, err := exec.CommandContext(t.Context(), promtool, args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %s", args, out)
		}
	}
	s := NewServer(t, "")
	s.Write("cairn.toml", fmt.Sprintf("[[sink]]\nname = 'out'\nkind = 'syslog'\nstart = 'now'\nq = 'nothing'\nurl = 'tcp://%s'\n"+
		"[[witness]]\nname = 'w'\nurl = 'http://%[1]s'\nkey = 'w+00000000+BA%s'", testenv.FreeAddress(t), strings.Repeat("A", 42)))
	served := s.Start("--config", "cairn.toml").Get("/metrics")
	text, err := os.ReadFile(rules)
	must(t, err)
	for _, series := range regexp.MustCompile(`cairn_\w+`).FindAllString(string(text), -1) {
		Contains(t, served, "\n"+series)
	}
	Contains(t, served, `cairn_sink_delivered_seq{sink="out"}`, `cairn_sink_failures_total{sink="out"} 0`)
}
