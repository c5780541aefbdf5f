package e2e

import (
	"strings"
	"syscall"
	"testing"

	"cairn/internal/testkit/trailtest"
)

func TestSilenceFollowsTheConfiguration(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		shows := func(path, part string) {
			t.Helper()
			Await(t, part, func() bool { return strings.Contains(s.Get(path), part) })
		}
		reload := func(silentAfter string) {
			s.Write("cairn.toml", "[[source]]\nname = 'agents'\nsilent_after = '"+silentAfter+"'\n[[source.sender]]\nname = 'db-01'\n")
			s.Signal(syscall.SIGHUP)
		}
		s.Write("cairn.toml", "")
		s.Start("--config", "cairn.toml")
		s.Send(trailtest.Jobs("web-01", 1, 1)...)

		reload("1s")
		shows("/api/findings", `"kind":"silent","source":"agents","sender":"web-01","state":"open"`)
		Contains(t, s.Get("/api/senders"), `"status":"never","expected":true`, `"status":"silent","expected":false,"silent_after_seconds":1,`)
		reload("off")
		shows("/api/findings", `"ended_by":"configuration"`)
		Contains(t, s.Get("/api/senders"), `"status":"active","expected":false,"silent_after_seconds":null`)
		s.Run(0, "verify")
	})
}

func TestRefusalsShowAtOnceAndSurviveARestart(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		s.Start()
		for range 3 {
			s.Want(401, "/api/ingest", "stale", []byte("[]"))
			s.Want(401, "/api/ingest/other", "stale", []byte("[]"))
		}
		before := s.Get("/api/senders")
		Contains(t, before, `"refused":{"count":3,`, `"last_reason":"the token is not one of this source's","last_peer":"127.0.0.1"`)
		s.Stop()
		s.Start()
		if after := s.Get("/api/senders"); after != before || strings.Contains(after, "other") {
			t.Errorf("before a restart: %s\nafter it: %s", before, after)
		}
	})
}
