package witness

import (
	"context"
	"crypto/rand"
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
	cosig "github.com/transparency-dev/formats/note"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/retention/backup"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/trail"
	"cairn/internal/writer"
)

func TestMain(m *testing.M) { trailtest.Main(m) }

var must = trailtest.Must

// A fake is a witness by the protocol. make interop tries a real one.
type fake struct {
	t      *testing.T
	signer note.Signer
	config []config.Witness

	mu sync.Mutex
	// trees has an entry for each origin that is registered.
	trees    map[string]ledger.Checkpoint
	requests int
	// answer, if set, replaces the witness.
	answer http.HandlerFunc
}

func load(t *testing.T, text string) (*config.Config, error) {
	path := filepath.Join(t.TempDir(), "cairn.toml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return config.Load(path)
}

func newFake(t *testing.T) *fake {
	private, public, err := note.GenerateKey(rand.Reader, "witness.example")
	must(t, err)
	f := &fake{t: t, trees: map[string]ledger.Checkpoint{}}
	f.signer, err = cosig.NewSignerForCosignatureV1(private)
	must(t, err)
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	c, err := load(t, fmt.Sprintf("[[witness]]\nname = 'w'\nurl = '%s/w/'\nkey = '%s'\n", server.URL, public))
	must(t, err)
	f.config = c.Witnesses
	return f
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests++
	if f.answer != nil {
		f.answer(w, r)
		return
	}
	top, signed, _ := strings.Cut(string(body), "\n\n")
	lines := strings.Split(top, "\n")
	var proof []ledger.Hash
	for _, line := range lines[1:] {
		hash, _ := tlog.ParseHash(line)
		proof = append(proof, hash)
	}
	c, err := ledger.ParseCheckpoint(signed)
	switch old, known := f.trees[c.Origin]; {
	case err != nil || r.URL.Path != "/w/add-checkpoint":
		w.WriteHeader(http.StatusBadRequest)
	case !known:
		w.WriteHeader(http.StatusNotFound)
	case lines[0] != fmt.Sprint("old ", old.Size):
		http.Error(w, fmt.Sprint(old.Size), http.StatusConflict)
	case !ledger.CheckConsistency(proof, c, old):
		w.WriteHeader(http.StatusUnprocessableEntity)
	default:
		f.trees[c.Origin] = c
		text, _, _ := strings.Cut(signed, "\n—")
		cosigned, _ := note.Sign(&note.Note{Text: text}, f.signer)
		_, _ = io.WriteString(w, "— other.example AAAAAAAAAAAA\n"+string(cosigned[len(text)+1:]))
	}
}

// An instance is one server's Set.
type instance struct {
	*Set
	t  *testing.T
	tr *trailtest.Trail
}

func (f *fake) instance(tr *trailtest.Trail) instance {
	setup, err := NewSetup(f.config)
	must(f.t, err)
	return instance{New(Options{Trail: tr.Reader, Writer: tr.Writer, Head: tr.Store.Head, Key: tr.Key(), Metrics: prometheus.NewRegistry()}, setup), f.t, tr}
}

// register has the witness know the trail's newest epoch.
func (f *fake) register(i instance) {
	origin := i.status().Origin
	f.mu.Lock()
	defer f.mu.Unlock()
	f.trees[origin] = ledger.Checkpoint{Origin: origin}
}

func (i instance) status() Status {
	statuses, err := i.Statuses(i.t.Context())
	must(i.t, err)
	return statuses[0]
}

// expect runs a round. finding is part of the open finding's detail, or empty for none.
func (i instance) expect(status, finding string) Status {
	i.t.Helper()
	i.round(i.t.Context(), i.setup.Load().parties[0])
	var detail string
	for _, f := range i.tr.Findings(event.Open) {
		if f.Kind == event.KindWitness {
			detail = f.Detail
		}
	}
	got := i.status()
	if got.Status != status || !strings.Contains(detail, finding) || (detail == "") != (finding == "") {
		i.t.Fatalf("got %+v and the finding %q, want %s and %q", got, detail, status, finding)
	}
	return got
}

func TestAWitnessFollowsTheTrail(t *testing.T) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		f := newFake(t)
		a, b := f.instance(tr), f.instance(tr.Join())
		a.expect(unregistered, a.status().Origin+" registered there with the key "+a.Key.String())
		f.register(a)
		a.expect(healthy, "")
		for n, each := range []instance{b, a, a, b} {
			tr.Send(trailtest.Jobs("a", 300*n, 300*n+299)...)
			got := each.expect(healthy, "")
			if _, err := a.Key.Open(*got.Checkpoint); err != nil || got.Lag != 0 || strings.Contains(*got.Checkpoint, "other.example") {
				t.Errorf("got %+v, %v", got, err)
			}
		}
		before := f.requests
		b.expect(healthy, "")
		if f.requests != before {
			t.Error("an idle trail was sent again")
		}
		if kept, err := tr.Reader.Cosignatures(t.Context()); err != nil || len(kept) > 2 {
			t.Errorf("got %d, %v; want one a day", len(kept), err)
		}
	})
}

// fork copies a trail, and opens the copy with the same key and no pin.
func fork(t *testing.T, tr *trailtest.Trail) *trailtest.Trail {
	to := trail.Location{Data: t.TempDir(), KeyFile: tr.Location.KeyPath()}
	_, err := backup.Copy(t.Context(), backup.Options{From: tr.Location, To: to, Key: tr.Key()})
	must(t, err)
	return trailtest.Open(t, to)
}

// ahead returns a witness that has seen five events, and a copy of the trail as it was at two.
func ahead(t *testing.T) (f *fake, tr, old *trailtest.Trail) {
	f, tr = newFake(t), trailtest.Open(t, trail.Location{Data: t.TempDir()})
	tr.Send(trailtest.Jobs("a", 1, 2)...)
	old = fork(t, tr)
	tr.Send(trailtest.Jobs("a", 3, 5)...)
	i := f.instance(tr)
	f.register(i)
	i.expect(healthy, "")
	return f, tr, old
}

func TestARestoreThatThePinMissedIsAnAlarm(t *testing.T) {
	f, _, old := ahead(t)
	i := f.instance(old)
	i.expect(disagrees, "has seen 5 events under the origin")
	end, err := old.Reader.End(t.Context())
	must(t, err)
	f.instance(old).expect(disagrees, "the trail holds fewer")
	if now, _ := old.Reader.End(t.Context()); now != end {
		t.Error("the same alarm wrote another event")
	}
	old.Send(trailtest.Jobs("b", 1, 5)...)
	i.expect(disagrees, "does not start with those")

	must(t, old.Writer.Acknowledge(t.Context(), writer.Acknowledgement{Finding: old.Findings(event.Open)[0].ID, By: "pat"}))
	f.instance(old).expect(disagrees, "")
}

func TestAReplicaThatLagsIsNoAlarm(t *testing.T) {
	f, tr, old := ahead(t)
	i := f.instance(tr)
	i.Trail = old.Reader
	i.expect(healthy, "")
}

func TestANewEpochMustBeRegistered(t *testing.T) {
	f, tr, _ := ahead(t)
	tr.Send(trailtest.Jobs("a", 6, 6)...)
	tr.ReplaceKey()

	i := f.instance(tr)
	got := i.expect(unregistered, "/6/")
	if c, _ := ledger.ParseCheckpoint(*got.Checkpoint); c.Size != 6 {
		t.Errorf("the old epoch's tail was not cosigned: %+v", c)
	}
	f.register(i)
	i.expect(healthy, "")
}

func TestBadAnswers(t *testing.T) {
	f, tr, _ := ahead(t)
	tr.Send(trailtest.Jobs("a", 6, 6)...)
	i, size := f.instance(tr), 0
	say := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
	}
	for why, answer := range map[string]http.HandlerFunc{
		"not cosigned by the key": say(200, "— witness.example "+strings.Repeat("A", 104)),
		"check the witness's key": say(200, strings.Repeat("x", 1<<20)),
		"answered 500":            say(500, "down"),
		"answered 302":            say(302, ""),
		"409 with no size":        say(409, "-1"),
		"another size each time":  func(w http.ResponseWriter, r *http.Request) { size = size%2 + 1; say(409, fmt.Sprint(size))(w, r) },
	} {
		f.answer = answer
		if got := i.expect(failing, ""); !strings.Contains(*got.LastError, why) || got.Lag != 1 {
			t.Errorf("%s: got %q", why, *got.LastError)
		}
	}
	f.answer = say(409, "6")
	i.expect(disagrees, "does not start with those")
	f.answer = nil
	f.instance(tr).expect(healthy, "")
}

func TestAWitnessThatHangsHoldsNothingUp(t *testing.T) {
	f, tr, _ := ahead(t)
	asked := make(chan struct{})
	f.answer = func(_ http.ResponseWriter, r *http.Request) { close(asked); <-r.Context().Done() }
	i := f.instance(tr)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { i.Run(ctx, i.setup.Load()) })
	<-asked
	tr.Send(trailtest.Jobs("a", 6, 6)...)
	if got := i.status(); got.Status != waiting || got.Lag != 1 {
		t.Errorf("got %+v", got)
	}
	stop()
	running.Wait()
}

func TestConfigurationErrorsNameTheirLine(t *testing.T) {
	const key = "key = 'example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k'\n"
	const start = "[[witness]]\nname = 'w'\nurl = 'https://witness.example'\n"
	for text, want := range map[string]string{
		start:                                                       `:1: witness "w": it has no key`,
		start + "key = 'nonsense'":                                  `:4: witness "w": malformed verifier id`,
		start + key + "every = 'often'":                             `:5: witness "w": every is "often"`,
		start + key + "ca_file = 'absent.pem'":                      `:5: witness "w": open `,
		strings.Replace(start, "https://", "", 1) + key:             `:3: witness "w": it needs the witness's address`,
		strings.Replace(start, "//", "//pat:hunter2@", 1) + key:     `:3: witness "w": the url holds a user`,
		start + key + strings.Replace(start, "'w'", "'v'", 1) + key: `:8: witness "v": the witness "w" has this key too`,
	} {
		c, err := load(t, text)
		if err == nil {
			_, err = NewSetup(c.Witnesses)
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestABusyWitnessIsLeftForAsLongAsItAsks(t *testing.T) {
	f := newFake(t)
	i := f.instance(trailtest.Open(t, trail.Location{Data: t.TempDir()}))
	p := i.setup.Load().parties[0]
	p.Every = time.Hour
	for asked, want := range map[string]time.Duration{"Mon, 05 Jan 2026 10:07:00 GMT": 7 * time.Minute, "86400": longestRetryAfter, "": time.Minute} {
		f.mu.Lock()
		f.answer = func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", "Mon, 05 Jan 2026 10:00:00 GMT")
			w.Header().Set("Retry-After", asked)
			w.WriteHeader(http.StatusTooManyRequests)
		}
		f.mu.Unlock()
		if got := p.pause(i.round(t.Context(), p)); got != want {
			t.Errorf("%q: got %v, want %v", asked, got, want)
		}
	}
}
