package e2e

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
)

// StartAgent ships audit.log in the working folder as h1.
func (s *Server) StartAgent(flags ...string) *exec.Cmd {
	s.t.Helper()
	cmd := s.command(context.Background(), binary, append([]string{
		"agent", "--server", s.URL, "--token-file", "token", "--state", "state", "--log", "audit.log", "--host", "h1", "--heartbeat", "1s",
	}, flags...)...)
	must(s.t, cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	return cmd
}

// Count returns the number of events that match q, which needs no escaping.
func (s *Server) Count(q string) int {
	s.t.Helper()
	return GetJSON[struct{ Count int }](s, "/api/count?q="+q).Count
}

func (s *Server) listenAgain() []string {
	return []string{"--listen", strings.TrimPrefix(s.URL, "http://")}
}

func TestKillingAgentAndServerLosesAndRepeatsNothing(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		const rounds, each = 8, 2500
		s.Start()
		s.Write("token", s.Run(0, "token", "add", "--role", "ingest", "--host", "h1", "h1"))
		s.Signal(syscall.SIGHUP)
		s.Write("audit.log", "")
		log, rng := filepath.Join(s.Dir, "audit.log"), rand.New(rand.NewPCG(4, 0))
		agent := s.StartAgent()
		for round := range rounds {
			before := s.Count("exe:/usr/bin/job")
			must(t, os.Rename(log, log+"-2026010"+string(rune('1'+round))))
			s.Write("audit.log", sample.Jobs(round*each+1, (round+1)*each))
			Await(t, "events to flow", func() bool { return s.Count("exe:/usr/bin/job") > before })
			time.Sleep(time.Duration(rng.IntN(30)) * time.Millisecond) // varies where the kill lands
			if round%2 == 1 {
				s.Kill()
				s.Start(s.listenAgain()...)
			}
			must(t, agent.Process.Kill())
			_ = agent.Wait()
			agent = s.StartAgent()
		}
		Await(t, "the last job", func() bool { return s.Count("exe:/usr/bin/job") >= rounds*each })
		must(t, agent.Process.Signal(syscall.SIGTERM))
		must(t, agent.Wait())
		if got := s.Count("exe:/usr/bin/job"); got != rounds*each || s.Count("type:agent_stop") != 1 {
			t.Errorf("got %d jobs, want %d", got, rounds*each)
		}
		if got := s.Get("/api/findings"); !strings.Contains(got, `"findings":[]`) {
			t.Errorf("got %s", got)
		}
		Contains(t, s.Get("/api/senders"), `"heartbeat_seconds":1`, "proven from the agent's event 1 to")
		s.Run(0, "verify")
	})
}

func TestResendClosesARestoredServersGap(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "").Start()
	s.Write("token", ingestToken)
	Contains(t, s.Run(0, "agent", "check", "--server", s.URL, "--token-file", "token"), "OK")
	s.Stop()
	data, backup := s.Location().Data, filepath.Join(s.Dir, "backup")
	must(t, os.CopyFS(backup, os.DirFS(data)))

	s.Write("audit.log", sample.Jobs(1, 50))
	s.Start(s.listenAgain()...).StartAgent()
	Await(t, "the jobs", func() bool { return s.Count("exe:/usr/bin/job") == 50 })
	s.Stop()
	must(t, os.Rename(filepath.Join(backup, "cairn.db"), filepath.Join(data, "cairn.db")))
	s.Start(s.listenAgain()...)
	Await(t, "the gap", func() bool { return strings.Contains(s.Get("/api/findings"), "did not arrive: number 1") })

	Contains(t, s.Run(0, "agent", "resend", "--since=-1h", "--server", s.URL, "--token-file", "token", "--state", "state"), "again")
	Await(t, "the jobs again", func() bool { return s.Count("exe:/usr/bin/job") == 50 })
	Contains(t, s.Get("/api/findings"), `"kind":"gap","source":"agents","sender":"h1","state":"resolved"`)
	Contains(t, s.Run(0, "agent", "dead-letters", "--state", "state"), "no dead letters")
	Contains(t, s.Run(2, "agent", "dead-letters", "--state", "elsewhere"), "--state")
}

func TestAgentCheckNamesAnotherHostsToken(t *testing.T) {
	t.Parallel()
	name, err := os.Hostname()
	must(t, err)
	s := NewServer(t, "")
	s.Write("own", s.Run(0, "token", "add", "--data", "cairn-data", "--role", "ingest", "--host", name, "own"))
	s.Write("other", s.Run(0, "token", "add", "--role", "ingest", "--host", "other-"+name, "other"))
	s.Start()
	Contains(t, s.Run(0, "agent", "check", "--server", s.URL, "--token-file", "own"), "OK:")
	Contains(t, s.Run(0, "agent", "check", "--server", s.URL, "--token-file", "other"), `only from the host "other-`+name)
	Contains(t, s.Run(0, "agent", "check", "--server", s.URL, "--token-file", "other", "--host", "other-"+name), "OK:")
	Contains(t, s.Run(1, "agent", "check", "--server", s.URL, "--token-file", "other", "--host", name), "FAILED")
}
