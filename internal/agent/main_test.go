package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/intake/importer"
	"cairn/internal/source"
	"cairn/internal/source/corvo"
	"cairn/internal/words"
)

func init() { slog.SetDefault(slog.New(slog.DiscardHandler)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A rig is an agent's host and a server, which reads and checks as Cairn does.
type rig struct {
	Options
	t     *testing.T
	agent *Agent
	stop  func()

	mu sync.Mutex
	// intercept, if it returns a status, answers in the server's place.
	intercept func(r *http.Request, events []source.Event) int
	stored    []event.Event
	known     map[string]bool
	checked   *importer.Offline
	beats     int
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	dir := t.TempDir()
	r := &rig{t: t, known: map[string]bool{}, checked: &importer.Offline{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.Options = Options{
		Server: Server{URL: server.URL, TokenFile: filepath.Join(dir, "token")}, State: filepath.Join(dir, "state"),
		Log: filepath.Join(dir, "audit.log"), Host: "h1", SpoolLimit: 1 << 30, KeepSent: 1 << 30, Heartbeat: time.Second,
	}
	r.write(r.Server.TokenFile, "\uFEFFsecret\r\n")
	r.write(r.Log, "")
	return r
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	packed, _ := io.ReadAll(request.Body)
	body, _ := unpacker().DecodeAll(packed, nil)
	events, err := corvo.Kind{}.Read(&event.Delivery{Body: body}, 1<<20)
	if err != nil || len(events) == 0 {
		w.WriteHeader(http.StatusTeapot)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.intercept != nil {
		if status := r.intercept(request, events[1:]); status != 0 {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(map[string]string{"error": "intercepted\x1b"})
			return
		}
	}
	a := source.Arrival{SenderKey: events[0].SenderKey(), Via: event.ViaHTTP}
	for i, e := range events {
		arrived := source.Arrived{Event: &e, Novelty: source.Duplicate}
		if i > 0 && !r.known[e.Identity] {
			r.known[e.Identity], r.stored, arrived.Novelty = true, append(r.stored, e.Event), source.New
		}
		a.Events = append(a.Events, arrived)
	}
	r.checked.Check(corvo.Kind{}.Checker(), a)
	if len(events) == 1 {
		r.beats++
	}
	w.WriteHeader(http.StatusNoContent)
}

func (r *rig) answer(intercept func(*http.Request, []source.Event) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.intercept = intercept
}

func (r *rig) write(path, text string) { must(r.t, os.WriteFile(path, []byte(text), 0o600)) }

func (r *rig) log(text string) *rig {
	file, err := os.OpenFile(r.Log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(r.t, err)
	_, err = file.WriteString(text)
	must(r.t, err)
	must(r.t, file.Close())
	return r
}

func (r *rig) jobs(first, last int) *rig { return r.log(sample.Jobs(first, last)) }

func (r *rig) start() *rig {
	var err error
	r.agent, err = Open(r.Options)
	must(r.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- r.agent.Run(ctx) }()
	r.stop = sync.OnceFunc(func() { cancel(); must(r.t, <-done) })
	r.t.Cleanup(r.stop)
	return r
}

// await polls, with the server held still, until done.
func (r *rig) await(what string, done func() bool) *rig {
	r.t.Helper()
	locked := func() bool { r.mu.Lock(); defer r.mu.Unlock(); return done() }
	for deadline := time.Now().Add(time.Minute); !locked(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s, with %d events and %q", what, len(r.stored), r.findings())
		}
	}
	return r
}

func (r *rig) texts(recordType string) (texts []string) {
	for _, e := range r.stored {
		if e.Type == recordType {
			texts = append(texts, e.Text)
		}
	}
	return texts
}

// awaitJobs waits until exactly the jobs to last, but for some, are stored.
func (r *rig) awaitJobs(last int, but ...int) *rig {
	r.t.Helper()
	var want []string
	for n := 1; n <= last; n++ {
		if !slices.Contains(but, n) {
			want = append(want, fmt.Sprint("job ", n))
		}
	}
	slices.Sort(want)
	return r.await(fmt.Sprint("job ", last), func() bool { return slices.Equal(slices.Sorted(slices.Values(r.texts("syscall"))), want) })
}

func (r *rig) findings() string {
	var all []string
	for _, f := range r.checked.Outcome(r.Host).Findings {
		all = append(all, string(f.Kind)+": "+words.Finding(f.Fact))
	}
	return strings.Join(all, "\n")
}

// awaitFinding waits for one finding that has text, or for none if that is empty.
func (r *rig) awaitFinding(text string) *rig {
	r.t.Helper()
	return r.await("the finding "+text, func() bool {
		got := r.findings()
		return strings.Contains(got, text) && (got == "") == (text == "") && !strings.Contains(got, "\n")
	})
}

func (r *rig) awaitOwn(recordType, text string) *rig {
	r.t.Helper()
	return r.await(recordType, func() bool { return strings.Contains(strings.Join(r.texts(recordType), "\n"), text) })
}

func has(events []source.Event, text string) bool {
	return slices.ContainsFunc(events, func(e source.Event) bool { return e.Text == text })
}
