package syslogd

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source/syslog"
	"cairn/internal/store"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer/watch"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var must = trailtest.Must

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %.2000s\nwant %.2000s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// faulty is a back end that can be down, or lose the answer to a commit.
type faulty struct {
	store.Backend
	down, mute atomic.Bool
	unanswered atomic.Int64
}

func (f *faulty) Lock(ctx context.Context, conn *sql.Conn) (event.Time, error) {
	if f.down.Load() {
		return 0, errors.New("down")
	}
	return f.Backend.Lock(ctx, conn)
}

func (f *faulty) Commit(ctx context.Context, conn *sql.Conn) error {
	if err := f.Backend.Commit(ctx, conn); err != nil || !f.mute.Load() {
		return err
	}
	f.unanswered.Add(1)
	return errors.New("no answer")
}

// A rig is a daemon on a real trail, with one address to listen on.
type rig struct {
	*trailtest.Trail
	*Daemon
	t        testing.TB
	address  string
	backend  faulty
	registry *prometheus.Registry
	refusals watch.Refusals
}

func newRig(t testing.TB, tr *trailtest.Trail) *rig {
	r := &rig{Trail: tr, t: t, address: testenv.FreeAddress(t)}
	tr.Wrap = func(b store.Backend) store.Backend { r.backend.Backend = b; return &r.backend }
	tr.Start()
	return r
}

// onSQLite is for what does not depend on the store.
func onSQLite(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, trailtest.Open(t, trailtest.Backends[0].New(t)))
}

func onEach(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) { test(t, newRig(t, tr)) })
}

func table(name, listen string, keys ...string) string {
	return fmt.Sprintf("[[source]]\nname = %q\nkind = 'syslog'\nlisten = %q\n%s\n", name, listen, strings.Join(keys, "\n"))
}

// net is the source that most tests use.
func (r *rig) net(scheme string, keys ...string) string {
	return table("net", scheme+"://"+r.address, keys...)
}

func load(t testing.TB, text string) (*Setup, error) {
	path := filepath.Join(t.TempDir(), "cairn.toml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	c, err := config.LoadWithoutSecrets(path)
	must(t, err)
	return NewSetup(c)
}

func (r *rig) setup(text string) *Setup {
	setup, err := load(r.t, text)
	must(r.t, err)
	return setup
}

func (r *rig) start(text string) {
	r.registry = prometheus.NewRegistry()
	var err error
	r.Daemon, err = Start(Options{
		Writer: r.Writer, Dir: filepath.Join(r.Location.Data, "spool"), Refusals: &r.refusals, Metrics: r.registry, ReportEvery: time.Millisecond,
	}, r.setup(text))
	must(r.t, err)
	r.t.Cleanup(r.Close)
}

// Close waits for a database that works however busy the machine, and for no other.
func (r *rig) Close() {
	r.flushTime = time.Minute
	if r.backend.down.Load() || r.backend.mute.Load() {
		r.flushTime = 0
	}
	r.Daemon.Close()
}

func dial(t testing.TB, network, address string) net.Conn {
	t.Helper()
	conn, err := net.Dial(network, address)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func say(t testing.TB, w io.Writer, texts ...string) {
	t.Helper()
	for _, text := range texts {
		_, err := fmt.Fprintf(w, "<13>1 - h1 app - - - %s\n", text)
		must(t, err)
	}
}

func numbers(n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprint(i))
	}
	return texts
}

// metric sums the series of that name, after cairn_syslog_.
func (r *rig) metric(name string) (sum int) {
	families, err := r.registry.Gather()
	must(r.t, err)
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() == "cairn_syslog_"+name {
				sum += int(m.GetCounter().GetValue() + m.GetGauge().GetValue())
			}
		}
	}
	return sum
}

func (r *rig) awaitMetric(name string, want int) {
	r.t.Helper()
	await(r.t, fmt.Sprint(name, " to be ", want), func() bool { return r.metric(name) == want })
}

func (r *rig) texts(q string) (texts []string) {
	for _, e := range r.Events(q) {
		texts = append(texts, e.Text)
	}
	return texts
}

func (r *rig) awaitTexts(q string, want ...string) {
	r.t.Helper()
	await(r.t, fmt.Sprint(len(want), " of ", q), func() bool { return len(r.texts(q)) >= len(want) })
	equal(r.t, q, r.texts(q), want)
}

// lost returns the counts in the open findings, which must all be of losses.
func (r *rig) lost() map[event.LossCause]int {
	counts := map[event.LossCause]int{}
	for _, f := range r.Findings(event.Open) {
		equal(r.t, "finding", fmt.Sprint(f.Kind, " ", f.Label()), "missing net")
		var losses syslog.Losses
		must(r.t, json.Unmarshal(f.Evidence, &losses))
		for cause, loss := range losses {
			counts[cause] += int(loss.Count)
		}
	}
	return counts
}

type lost = map[event.LossCause]int

func awaitEnd(t testing.TB, conn net.Conn) {
	t.Helper()
	must(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := conn.Read(make([]byte, 1)); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("the connection is still open: %v", err)
	}
}
