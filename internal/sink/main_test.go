package sink

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/config"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/verify/selfcheck"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var must = trailtest.Must

const secret = "example-secret"

// configure returns one sink named out, from the lines of its table.
func configure(t *testing.T, kind, url string, lines ...string) *Setup {
	t.Helper()
	dir := t.TempDir()
	if kind == "webhook" {
		lines = append(lines, `secret_file = "secret"`)
	}
	must(t, os.WriteFile(filepath.Join(dir, "secret"), []byte(secret), 0o600))
	text := fmt.Sprintf("[[sink]]\nname = 'out'\nkind = %q\nurl = %q\n%s", kind, url, strings.Join(lines, "\n"))
	must(t, os.WriteFile(filepath.Join(dir, "cairn.toml"), []byte(text), 0o600))
	c, err := config.Load(filepath.Join(dir, "cairn.toml"))
	must(t, err)
	setup, err := NewSetup(c.Sinks)
	must(t, err)
	return setup
}

var quickPace = pace{
	poll: 5 * time.Millisecond, sync: 400 * time.Millisecond, firstRetry: 4 * time.Millisecond, lastRetry: 40 * time.Millisecond,
	look: 10 * time.Millisecond, alarmAfter: time.Second, calmAfter: time.Second,
}

// An instance is a Set that runs at a quick pace.
type instance struct {
	*Set
	t    *testing.T
	stop func()
}

func start(t *testing.T, tr *trailtest.Trail, setup *Setup) instance {
	s := New(Options{
		Trail: tr.Reader, Writer: tr.Writer, PublicURL: "https://cairn.example", Metrics: prometheus.NewRegistry(),
		Integrity: func() selfcheck.Status { return selfcheck.Status{State: "damaged"} },
	}, setup)
	s.pace = quickPace
	must(t, s.Begin(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.Run(ctx, setup) })
	stop := func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return instance{s, t, stop}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (i instance) status() Status {
	all, err := i.Statuses(i.t.Context())
	must(i.t, err)
	return all[0]
}

func (i instance) awaitCaughtUp() {
	i.t.Helper()
	await(i.t, "the sink to catch up", func() bool { s := i.status(); return s.Lag == 0 && s.Status != failing })
}

func (i instance) awaitFailure(code string) {
	i.t.Helper()
	await(i.t, "the failure "+code, func() bool { s := i.status(); return s.Status == failing && *s.LastError == code })
}

// A receiver keeps the bodies to which it answers 2xx.
type receiver struct {
	*httptest.Server
	mu     sync.Mutex
	answer func(w http.ResponseWriter, r *http.Request, body []byte) int
	bodies [][]byte
}

func receive(t *testing.T) *receiver {
	rc := &receiver{}
	rc.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		rc.mu.Lock()
		answer, status := rc.answer, http.StatusNoContent
		rc.mu.Unlock()
		if answer != nil {
			status = answer(w, r, body)
		}
		if status/100 == 2 {
			rc.mu.Lock()
			rc.bodies = append(rc.bodies, body)
			rc.mu.Unlock()
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(rc.Close)
	return rc
}

func (rc *receiver) answerWith(answer func(http.ResponseWriter, *http.Request, []byte) int) {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	rc.answer = answer
}

type copied struct {
	Position               int64
	ID, Text, Raw, Omitted string
}

// A post is a webhook's body, or Slack's.
type post struct {
	Events []copied
	Text   string
}

func (rc *receiver) posts(t *testing.T) []post {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	posts := make([]post, len(rc.bodies))
	for i, body := range rc.bodies {
		must(t, json.Unmarshal(body, &posts[i]))
	}
	return posts
}

func (rc *receiver) events(t *testing.T) (events []copied) {
	for _, p := range rc.posts(t) {
		events = append(events, p.Events...)
	}
	return events
}

func (rc *receiver) ids(t *testing.T) string {
	var ids []string
	for _, e := range rc.events(t) {
		ids = append(ids, e.ID)
	}
	return strings.Join(ids, " ")
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
