package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
)

const ingestToken, readToken, adminToken = "test-ingest", "test-read", "test-admin"

// patience is how long anything may take on a busy machine.
const patience = time.Minute

var must = trailtest.Must

// A Server is one cairn serve, and the commands that run beside it. Its methods
// end the test on any error, apart from Try.
type Server struct {
	// Dir is the working folder, and Env is added to a clean environment.
	Dir string
	Env []string
	// Database is a PostgreSQL URL, or empty for SQLite.
	Database string
	// URL changes with each start.
	URL    string
	Client *http.Client

	t       *testing.T
	process *exec.Cmd
	output  *syncBuffer
	exited  chan struct{}
}

// NewServer returns a server that has not started, with the three test tokens.
func NewServer(t *testing.T, database string) *Server {
	s := &Server{
		t: t, Dir: t.TempDir(), Database: database, Client: &http.Client{
			Transport: &http.Transport{}, Timeout: patience,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		Env: []string{"CAIRN_INGEST_TOKEN=" + ingestToken, "CAIRN_READ_TOKEN=" + readToken, "CAIRN_ADMIN_TOKEN=" + adminToken},
	}
	t.Cleanup(func() {
		if s.process != nil {
			s.Kill()
			if t.Failed() {
				t.Logf("the server said:\n%s", s.Output())
			}
		}
	})
	return s
}

// EachStore runs test, in parallel, on a new server of each back end.
func EachStore(t *testing.T, test func(*testing.T, *Server)) {
	t.Parallel()
	for _, backend := range trailtest.Backends {
		t.Run(backend.Name, func(t *testing.T) {
			t.Parallel()
			test(t, NewServer(t, backend.New(t).Database))
		})
	}
}

// Location is where the trail is, for a test that opens it directly.
func (s *Server) Location() trail.Location {
	return trail.Location{Data: filepath.Join(s.Dir, "cairn-data"), Database: s.Database}
}

// Write puts a file in the working folder.
func (s *Server) Write(name, content string) {
	s.t.Helper()
	must(s.t, os.WriteFile(filepath.Join(s.Dir, name), []byte(content), 0o600))
}

// Read returns a file of the working folder.
func (s *Server) Read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.Dir, name))
	must(s.t, err)
	return string(content)
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.Dir, slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "CAIRN_DATABASE=" + s.Database, raceOptions()}, s.Env)
	return cmd
}

// Run runs a command on the server's trail, checks its exit status, and returns
// its standard output, followed by its standard error if the status is not 0.
func (s *Server) Run(status int, args ...string) string {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	var stderr strings.Builder
	cmd := s.command(ctx, binary, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		s.t.Fatalf("cairn %q: %v, want exit status %d\n%s%s", args, err, status, out, &stderr)
	}
	if status != 0 {
		return string(out) + stderr.String()
	}
	return string(out)
}

// Start serves on a free loopback port, and returns once requests are answered.
func (s *Server) Start(flags ...string) *Server {
	s.t.Helper()
	s.Launch(flags...)
	s.AwaitServing()
	return s
}

// Launch is the first half of Start.
func (s *Server) Launch(flags ...string) {
	s.t.Helper()
	s.launch(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
}

func (s *Server) launch(args ...string) {
	s.t.Helper()
	cmd := s.command(context.Background(), binary, args...)
	output, exited := &syncBuffer{}, make(chan struct{})
	cmd.Stdout, cmd.Stderr = output, output
	must(s.t, cmd.Start())
	s.process, s.output, s.exited = cmd, output, exited
	go func() { _ = cmd.Wait(); close(exited) }()
}

// AwaitServing is the second half of Start.
func (s *Server) AwaitServing() {
	s.t.Helper()
	s.URL = s.AwaitOutput(`(?s)serving at (\S+)\n.*address`)[1]
}

// Output is all that the latest start has printed and logged.
func (s *Server) Output() string { return s.output.String() }

// AwaitOutput returns the groups of pattern once the output matches it.
func (s *Server) AwaitOutput(pattern string) (groups []string) {
	s.t.Helper()
	re := regexp.MustCompile(pattern)
	Await(s.t, "the output "+pattern, func() bool {
		ended := s.ended()
		groups = re.FindStringSubmatch(s.Output())
		if groups == nil && ended {
			s.t.Fatalf("the server ended without saying %s", pattern)
		}
		return groups != nil
	})
	return groups
}

func (s *Server) ended() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// Signal does not wait for the signal to take effect.
func (s *Server) Signal(signal os.Signal) {
	s.t.Helper()
	must(s.t, s.process.Process.Signal(signal))
}

// Stop asks for a graceful stop, and waits for it.
func (s *Server) Stop() {
	s.t.Helper()
	s.Client.CloseIdleConnections()
	s.Signal(syscall.SIGTERM)
	s.AwaitExit()
}

// AwaitExit waits for the exit status 0.
func (s *Server) AwaitExit() {
	s.t.Helper()
	Await(s.t, "the server to end", s.ended)
	if state := s.process.ProcessState; !state.Success() {
		s.t.Fatalf("the server ended with %v", state)
	}
}

// Kill is kill -9.
func (s *Server) Kill() {
	_ = s.process.Process.Kill()
	<-s.exited
}

// A Reply is a whole answer.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Try posts body, or gets if that is nil. Any goroutine may call it.
func (s *Server) Try(url, token string, body []byte) (Reply, error) {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, url, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := s.Client.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	return Reply{reply.StatusCode, reply.Header, string(text)}, err
}

// Want is Try on a path, for an answer that must have this status.
func (s *Server) Want(status int, path, token string, body []byte) Reply {
	s.t.Helper()
	reply, err := s.Try(s.URL+path, token, body)
	if err != nil || reply.Status != status {
		s.t.Fatalf("%s: got %d %s, want %d", path, reply.Status, cmp.Or(reply.Body, fmt.Sprint(err)), status)
	}
	return reply
}

// Send delivers corvo elements to the source agents.
func (s *Server) Send(elements ...string) {
	s.t.Helper()
	s.Want(204, "/api/ingest", ingestToken, trailtest.Array(elements...))
}

// Get reads a path with the read token.
func (s *Server) Get(path string) string {
	s.t.Helper()
	return s.Want(200, path, readToken, nil).Body
}

// GetJSON decodes what Get returns.
func GetJSON[T any](s *Server, path string) (value T) {
	s.t.Helper()
	must(s.t, json.Unmarshal([]byte(s.Get(path)), &value))
	return value
}

// Await polls until done.
func Await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Contains fails the test unless text has each of the parts.
func Contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
