package e2e

import (
	"bytes"
	"net/http"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
)

func (s *Server) postUniSSH(status int, secret string, body []byte) {
	s.t.Helper()
	request, err := http.NewRequest(http.MethodPost, s.URL+"/api/ingest/vault", bytes.NewReader(body))
	must(s.t, err)
	request.Header.Set("X-UniSSH-Signature", sample.Signature(secret, body))
	reply, err := s.Client.Do(request)
	must(s.t, err)
	must(s.t, reply.Body.Close())
	if reply.StatusCode != status {
		s.t.Fatalf("got %d, want %d", reply.StatusCode, status)
	}
}

func TestUniSSHFromWebhookAndExport(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		s.Write("cairn.toml", "[[source]]\nname = 'vault'\nkind = 'unissh'\nsecret_file = 'secret'\n")
		s.Write("secret", "shared\r\n")
		s.Env = append(s.Env, "CAIRN_CONFIG=cairn.toml")
		s.Start()
		u := &sample.UniSSH{Instance: "aW5z+/8=", Now: time.Now().Add(-24 * time.Hour)}
		for range 2500 {
			u.Record("login", "bob")
		}
		s.postUniSSH(401, "other", u.Batch(u.Log[:1]...))
		s.postUniSSH(204, "shared", u.Batch(u.Log[2400:]...))
		Contains(t, s.Get("/api/senders"), "proven from seq 2401 to 2500")

		s.Write("export.jsonl", string(u.Export()))
		load := []string{"import", "unissh", "--source", "vault", "--instance", u.Instance, "export.jsonl"}
		Contains(t, s.Run(0, load...), "Stored 2400 events; 100 already there", "vault/aW5z+/8=: proven from seq 1 to 2500")
		Contains(t, s.Run(0, load...), "Stored 0 events; 2500 already there")
		if got := GetJSON[map[string][]any](s, "/api/findings")["findings"]; len(got) > 0 {
			t.Errorf("half an import raised %v", got)
		}
		Contains(t, s.Run(2, "import", "unissh", "--source", "agents", "--instance", "x", "export.jsonl"), "corvo")
		Contains(t, s.Run(2, append(load, "absent.jsonl")...), "absent.jsonl")
		s.Run(0, "verify")

		Contains(t, s.Run(0, "verify", "unissh", "export.jsonl"), "OK: 2500 read")
		u.Log[136].RecordedAt++
		s.Write("export.jsonl", string(u.Export()))
		Contains(t, s.Run(1, "verify", "unissh", "export.jsonl"), "chain_break: 1 entry has a wrong hash: seq 137.")
	})
}
