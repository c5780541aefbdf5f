package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/testkit/trailtest"
)

const herdSecret = "herd-secret"

func configureHerd(s *Server, signature string) {
	s.Write("cairn.toml", fmt.Sprintf("[[source]]\nname = \"herd\"\nkind = \"codeherder\"\nsecret_env = \"HERD\"\nsignature = %q\n", signature))
	s.Env = append(s.Env, "HERD="+herdSecret, "CAIRN_CONFIG=cairn.toml")
}

func herdHistory(quarters, events int) (h *sample.CodeHerder, all []sample.HerdDelivery) {
	h = sample.NewCodeHerder(1, time.Now().Add(-24*time.Hour))
	for range quarters {
		all = append(all, h.QuarterHour(events)...)
	}
	return h, all
}

func postHerd(s *Server, status int, path, secret string, all ...sample.HerdDelivery) {
	s.t.Helper()
	for _, d := range all {
		request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.URL+path, bytes.NewReader(d.Body))
		must(s.t, err)
		request.Header = d.Header(secret)
		reply, err := s.Client.Do(request)
		must(s.t, err)
		reply.Body.Close()
		if reply.StatusCode != status {
			s.t.Fatalf("got %d, want %d", reply.StatusCode, status)
		}
	}
}

func saveHerd(s *Server, folder string, all ...sample.HerdDelivery) {
	must(s.t, os.MkdirAll(filepath.Join(s.Dir, folder), 0o700))
	for _, d := range all {
		s.Write(filepath.Join(folder, d.ID+".json"), string(d.Body))
	}
}

func herdFindings(s *Server) (open string) {
	for _, f := range GetJSON[struct{ Findings []event.Finding }](s, "/api/findings").Findings {
		if f.State == event.Open {
			open += fmt.Sprintf("%s: %s\n", f.Kind, f.Detail)
		}
	}
	return open
}

func TestCodeHerderFromWebhookToDeletion(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		configureHerd(s, "sha256")
		s.Start()
		h, all := herdHistory(3, 3)
		postHerd(s, 401, "/api/ingest/herd", "wrong", all[0])
		postHerd(s, 204, "/api/ingest/herd", herdSecret, all[1:11]...)
		Contains(t, herdFindings(s), "missing: 1 delivery", all[0].ID)

		// The reply is indented and saved on Windows, and named before the bodies.
		theirs := sample.NewCodeHerder(2, h.Now).Seal(true)
		reply := sample.HerdDeletions("Research", "owner@example.com", h.Now, theirs, h.Seal(true))
		var indented bytes.Buffer
		must(t, json.Indent(&indented, reply, "", "  "))
		s.Write("windows.json", "\uFEFF"+strings.ReplaceAll(indented.String(), "\n", "\r\n"))
		s.Write("reply.json", string(reply))
		saveHerd(s, "bodies", all[:11]...)
		Contains(t, s.Run(0, "import", "codeherder", "--source", "herd", "windows.json", "bodies"),
			"Stored 2 events; 10 already there", "closed by an unsigned final digest", "digest 3 was still queued")
		Contains(t, s.Run(0, "import", "codeherder", "--source", "herd", "reply.json"), "Stored 0 events; 1 already there")
		if open := herdFindings(s); open != "" {
			t.Errorf("still open: %s", open)
		}

		final := GetJSON[struct{ Events []event.Event }](s, "/api/events?q=type:webhook.digest.final").Events[0]
		raw := s.Get(fmt.Sprintf("/api/events/%d/raw", final.Position))
		if final.Actor != "owner@example.com" || final.Target != "Research" || !strings.Contains(raw, h.Subscription) || strings.Contains(raw, theirs.Subscription) {
			t.Errorf("got %+v with %s", final, raw)
		}
		s.Run(0, "verify")
	})
}

func TestCodeHerderSecretInTheURL(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	configureHerd(s, "url")
	s.Start()
	_, all := herdHistory(1, 1)
	postHerd(s, 401, "/api/ingest/herd", herdSecret, all[0])
	postHerd(s, 401, "/api/ingest/herd/wrong", herdSecret, all[0])
	postHerd(s, 204, "/api/ingest/herd/"+herdSecret, "unchecked", all[0])
	s.Stop()
	var headers string
	must(t, trailtest.Open(t, s.Location()).Store.DB.QueryRowContext(t.Context(), "select headers from delivery where kind = 'codeherder'").Scan(&headers))
	Contains(t, headers, all[0].ID, strings.TrimPrefix(all[0].Header("unchecked").Get("X-CodeHerder-Signature"), "sha256="))
	if strings.Contains(headers+s.Output(), herdSecret) {
		t.Errorf("the secret is stored or logged: %s", headers)
	}
}

func TestCodeHerderOffline(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	h, all := herdHistory(2, 200)
	all[0].ID = strings.ToUpper(all[0].ID)
	saveHerd(s, "bodies", all[:201]...)
	saveHerd(s, "bodies/later", all[201:]...)
	s.Write("bodies/digest-ids.txt", "")
	s.Write("bodies/._"+all[1].ID+".json", "a Mac's note")
	Contains(t, s.Run(0, "verify", "codeherder", "bodies"), "proven from digest 1 to 2", "OK: 402 read")
	Contains(t, s.Run(1, "verify", "codeherder", "bodies/later"), "gap: 1 digest has not arrived: seq 1.")

	s.Write("theirs.json", string(sample.HerdDeletions("Other", "", h.Now, sample.NewCodeHerder(2, h.Now).Seal(true))))
	s.Write("cut.json", `{"data":[{"finalDigests":[`)
	s.Write("empty.json", `{"data":[]}`)
	Contains(t, s.Run(1, "verify", "codeherder", "bodies", "theirs.json", "cut.json", "empty.json"),
		"theirs.json: no final digest there is of this subscription", "cut.json: it is not JSON", "empty.json: it is neither")

	s.Write("bodies/"+all[1].ID+".json", strings.ReplaceAll(string(all[1].Body), "\n", "\r\n"))
	want := []string{all[1].ID, "CRLF", "missing: 148 deliveries"}
	for _, d := range all[2:150] {
		must(t, os.Remove(filepath.Join(s.Dir, "bodies", d.ID+".json")))
		want = append(want, d.ID)
	}
	Contains(t, s.Run(1, "verify", "codeherder", "bodies"), want...)

	saveHerd(s, "nothing")
	Contains(t, s.Run(2, "verify", "codeherder", "nothing"), "holds no file named")
	s.Run(2, "verify", "codeherder", "absent")
}

func TestCodeHerderDeletedBeforeItsFirstDigest(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	h, _ := herdHistory(0, 0)
	saveHerd(s, "bodies", h.Event("webhook.test", "", nil))
	s.Write("bodies/deletions.json", string(sample.HerdDeletions("Trial", "", h.Now, sample.NewCodeHerder(2, h.Now).Seal(true), h.Seal(true))))
	Contains(t, s.Run(0, "verify", "codeherder", "bodies"), "proven from digest 1 to 1; closed", "OK: 2 read")
}
