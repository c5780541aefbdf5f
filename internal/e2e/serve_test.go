package e2e

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"cairn/internal/testkit/trailtest"
)

func TestHangupRotatesTokensAndSources(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "")
	s.Write("cairn.toml", "")
	s.Start("--config", "cairn.toml")
	body := trailtest.Array(trailtest.Jobs("web-01", 1, 1)...)
	s.Want(204, "/api/ingest", ingestToken, body)

	rotated := strings.TrimSpace(s.Run(0, "token", "add", "--role", "ingest", "--host", "web-01", "spring"))
	s.Run(0, "token", "revoke", "ingest")
	s.Run(0, "token", "revoke", "read")
	Contains(t, s.Run(0, "token", "list"), "spring", "web-01")
	s.Write("lab.secret", "lab-secret\n")
	s.Write("cairn.toml", "[[source]]\nname = 'lab'\nkind = 'corvo'\nsecret_file = 'lab.secret'\n")
	s.Signal(syscall.SIGHUP)
	s.AwaitOutput("reloaded")
	inForce := func() {
		s.Want(401, "/api/ingest", ingestToken, body)
		s.Want(401, "/api/senders", readToken, nil)
		s.Want(204, "/api/ingest", rotated, body)
		s.Want(204, "/api/ingest/lab", "lab-secret", body)
	}
	inForce()
	Contains(t, s.Want(200, "/api/senders", adminToken, nil).Body, `"token":"spring"`, `"token":"lab.secret:1"`)

	s.Write("cairn.toml", "[[source]]\ncolour = 'lab'\n")
	s.Signal(syscall.SIGHUP)
	s.AwaitOutput("old settings stay.*colour")
	inForce()
}

func TestTLS(t *testing.T) {
	t.Parallel()
	// httptest has a certificate for loopback, and a client that trusts it.
	lender := httptest.NewUnstartedServer(nil)
	lender.EnableHTTP2 = true
	lender.StartTLS()
	lender.Close()
	certificate := lender.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	must(t, err)
	s := NewServer(t, "")
	s.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})))
	s.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	s.Env = append(s.Env, "CAIRN_TLS_CERT=cert.pem", "CAIRN_TLS_KEY=key.pem")
	s.Client = lender.Client()
	Contains(t, s.Start().URL, "https://")
	s.Want(401, "/api/ingest", "wrong", make([]byte, 2<<20))
	s.Want(400, "/api/ingest", ingestToken, []byte("junk"))
	s.Send(trailtest.Jobs("a", 1, 3)...)
	Contains(t, s.Get("/api/count?q=sender:a"), `"count":3,`)
	s.Stop()
}

func TestStopAnswersARequestInProgress(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "").Start()
	address, body := strings.TrimPrefix(s.URL, "http://"), trailtest.Array(trailtest.Jobs("a", 1, 2)...)
	conn, err := net.Dial("tcp", address)
	must(t, err)
	defer conn.Close()
	replies := bufio.NewReader(conn)
	want := func(status int) {
		reply, err := http.ReadResponse(replies, nil)
		must(t, err)
		defer reply.Body.Close()
		if reply.StatusCode != status {
			t.Fatalf("got %s, want %d", reply.Status, status)
		}
	}
	fmt.Fprintf(conn, "POST /api/ingest HTTP/1.1\r\nHost: cairn\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", ingestToken, len(body))
	want(100)
	s.Signal(syscall.SIGTERM)
	s.AwaitOutput("stopping")
	_, err = conn.Write(body)
	must(t, err)
	want(204)
	s.AwaitExit()
	Contains(t, s.Run(0, "verify"), verified(3)) // with the stop
}

func TestUntidyPathsNeverRedirect(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "").Start()
	for path, status := range map[string]int{
		"/api/ingest/": 204, "//api//ingest": 204, "/api/./x/../ingest/agents/": 204, "/api/%69ngest/": 204, "/api/ingest/%2F": 204,
		"/api/ingest/absent": 401, "/api": 404, "": 405, "/api/ingest/a/b": 401, "/api/events/": 405,
	} {
		s.Want(status, path, ingestToken, []byte("[]"))
	}
	Contains(t, s.Want(405, "/api/ingest", ingestToken, nil).Header.Get("Allow"), "POST")
}

func TestMetricsAndRefusals(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "").Start()
	s.Send(trailtest.Element("private-host", "1", "private-one"), trailtest.Element("private-host", "1", "private-other"))
	s.Want(401, "/api/ingest/private-path", ingestToken, []byte("[]"))
	for range 3 {
		s.Want(401, "/api/ingest", "private-token", []byte("[]"))
	}
	metrics := s.Want(200, "/metrics", "", nil).Body
	Contains(t, metrics, `cairn_events_stored_total{source="agents"} 2`, `cairn_open_findings{kind="conflict"} 1`,
		`cairn_deliveries_total{outcome="refused",source="agents"} 3`, `cairn_last_refusal_timestamp_seconds{source="agents"}`)
	if strings.Contains(metrics, "private-") {
		t.Errorf("a sender's words are in:\n%s", metrics)
	}
	s.Stop()
	if log := s.Output(); strings.Count(log, "not one of this source's") != 1 || strings.Contains(log, "private-token") {
		t.Error("want the reason for the refusals logged once, without the token")
	}
}

func TestAStoppedSQLiteTrailIsOneFile(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "").Start()
	s.Send(trailtest.Jobs("h1", 1, 3)...)
	s.Get("/api/events")
	s.Stop()
	if logs, _ := filepath.Glob(filepath.Join(s.Location().Data, "*-wal")); len(logs) > 0 {
		t.Errorf("a copy of cairn.db would lack what is in %s", logs)
	}
}
