//go:build interop

package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cairn/internal/evidence/witness"
	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
)

func TestInteropLitewitness(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		// The agent's socket is named from the working folder, since its path must be short.
		s.Env = append(s.Env, "SSH_AUTH_SOCK=agent.sock")
		run := func(program string, args ...string) string {
			out, err := s.command(t.Context(), program, args...).CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v\n%s", program, err, out)
			}
			return string(out)
		}
		background := func(program string, args ...string) (output *syncBuffer, stop func()) {
			cmd, output := s.command(t.Context(), program, args...), &syncBuffer{}
			cmd.Stdout, cmd.Stderr = io.Discard, output
			must(t, cmd.Start())
			stop = func() { _ = cmd.Process.Kill(); _ = cmd.Wait() }
			t.Cleanup(stop)
			return output, stop
		}
		background("ssh-agent", "-D", "-a", "agent.sock")
		Await(t, "the agent", func() bool { _, err := os.Stat(filepath.Join(s.Dir, "agent.sock")); return err == nil })
		run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "witness.pem")
		run("ssh-add", "witness.pem")
		address, fingerprint := testenv.FreeAddress(t), strings.Fields(run("ssh-keygen", "-l", "-f", "witness.pem"))[1]
		start := func() (key string, stop func()) {
			log, stop := background("litewitness", "-name", "witness.example", "-ssh-agent", "agent.sock", "-key", fingerprint, "-listen", address)
			Await(t, "litewitness", func() bool { return strings.Contains(log.String(), "listening") })
			return regexp.MustCompile(`vkey="?([^\s"]+)`).FindStringSubmatch(log.String())[1], stop
		}
		witnessKey, stop := start()

		await := func(status string) (got witness.Status) {
			Await(t, "the status "+status, func() bool {
				got = GetJSON[struct{ Witnesses []witness.Status }](s, "/api/witnesses").Witnesses[0]
				return got.Status == status && (status != "healthy" || got.Lag == 0)
			})
			return got
		}
		register := func() {
			origin := await("unregistered").Origin
			run("witnessctl", "add-log", "-origin", origin)
			run("witnessctl", "add-key", "-origin", origin, "-key", strings.TrimSpace(s.Get("/api/key")))
			await("healthy")
		}
		check := func(status int) string {
			s.export("source:agents")
			return s.Run(status, "verify", "bundle", "b.zip", "--key", s.Get("/api/key"), "--witness", witnessKey)
		}
		s.Write("cairn.toml", fmt.Sprintf("[[witness]]\nname = 'lite'\nurl = 'http://%s'\nkey = '%s'\nevery = '1s'\n", address, witnessKey))
		s.Start("--config", "cairn.toml")
		register()
		s.Send(trailtest.Jobs("a", 1, 1000)...)
		Contains(t, check(0), "the witness witness.example+", "OK: 1000 events")
		Contains(t, s.Get("/metrics"), `cairn_witness_up{witness="lite"} 1`)
		Contains(t, s.Run(0, "witnesses", "--server", s.URL), "lite", "healthy")

		stop()
		s.Send(trailtest.Jobs("a", 1001, 1001)...)
		await("failing")
		Contains(t, check(1), "had not seen the events")
		start()
		await("healthy")

		// A new key begins an epoch, and one bundle spans both.
		s.Stop()
		must(t, os.Remove(s.Location().KeyPath()))
		s.Run(0, "ledger", "replace-key")
		s.Start("--config", "cairn.toml").Send(trailtest.Jobs("a", 1002, 1002)...)
		register()
		if out := check(0); strings.Count(out, "the witness witness.example+") != 2 {
			t.Errorf("got %s", out)
		}

		// Only the witness notices a restore that brings no pin.
		s.Run(1, "copy", "--to", "backup") // for the break, which nobody has acknowledged
		s.Send(trailtest.Jobs("a", 1003, 1020)...)
		await("healthy")
		s.Stop()
		s.Database = ""
		s.Start("--config", "cairn.toml", "--data", "backup", "--key-file", s.Location().KeyPath())
		await("disagrees")
		Contains(t, s.Get("/api/findings"), "the trail holds fewer")
		s.Send(trailtest.Jobs("b", 1, 100)...)
		Await(t, "another history", func() bool { return strings.Contains(s.Get("/api/findings"), "does not start with those") })
		check(1)
	})
}
