package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExitStatus(t *testing.T) {
	t.Parallel()
	s, other := NewServer(t, "").Start(), NewServer(t, "").Start()
	s.Send(`{"id":"1"}`)
	other.Send(`{"id":"1"}`)
	s.Write("foreign", other.Get("/api/checkpoint"))
	s.Write("typo.toml", "[limits]\nbdoy = 1\n")
	s.Write("kind.toml", "[[source]]\nname = 'a'\nkind = 'corvid'\n")
	s.Write("open.toml", "[[source]]\nname = 'a'\nkind = 'corvo'\n")
	const serve = "serve --listen 127.0.0.1:0 "
	for _, c := range []struct {
		status      int
		line, words string
	}{
		{0, "verify --help", "--checkpoint"},
		{0, "ledger key", s.Get("/api/key")},
		{1, "verify --key " + other.Get("/api/key"), "FAILED"},
		{1, "verify --checkpoint foreign", "FAILED"},
		{2, "", "--help"},
		{2, "verify --nonsense", "--nonsense"},
		{2, "verify --key nonsense", "verifier key"},
		{2, "verify --checkpoint absent", "absent"},
		{2, "verify --checkpoint=", "--checkpoint"},
		{2, "verify --data absent", "--data"},
		{2, "token list --data absent", "--data"},
		{2, "token revoke nobody", "nobody"},
		{2, "serve --listen " + strings.TrimPrefix(s.URL, "http://"), "--listen"},
		{2, serve + "--config typo.toml", "bdoy"},
		{2, serve + "--config kind.toml", "corvid"},
		{2, serve + "--config open.toml", "no secret"},
		{2, serve + "--tls-cert absent", "--tls-key"},
		{2, serve + "--public-url cairn.example", "--public-url"},
		{2, serve + "--trusted-proxy nginx", "nginx"},
		{2, serve + "--key-file " + other.Location().KeyPath(), "key"},
	} {
		Contains(t, s.Run(c.status, strings.Fields(c.line)...), c.words)
	}
	Contains(t, s.Run(2, "verify", "--checkpoint", ""), "--checkpoint is empty")
}

func TestFlagsAreVariablesToo(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	s.Env = append(s.Env, "CAIRN_KEY_FILE=keys/signing", "CAIRN_PIN_FILE=overridden", "CAIRN_LOG_FORMAT=json",
		"CAIRN_DATA=", "CAIRN_JSONB=", "CAIRN_PUBLIC_URL=")
	s.Start("--pin-file", "pin").AwaitOutput(`"msg":"serving"`)
	s.Send(`{"id":"1"}`)
	for name, want := range map[string]bool{"keys/signing": true, "pin": true, "cairn-data/cairn.db": true, "overridden": false} {
		if _, err := os.Stat(filepath.Join(s.Dir, name)); (err == nil) != want {
			t.Errorf("%s: %v, want it to exist: %v", name, err, want)
		}
	}
}
