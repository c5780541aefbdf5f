package sink

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
)

func TestTheDocumentedExample(t *testing.T) {
	manual, err := os.ReadFile("../../docs/guides/sinks.md")
	must(t, err)
	rc := receive(t)
	rc.answerWith(func(_ http.ResponseWriter, r *http.Request, body []byte) int {
		contains(t, string(manual), "```json\n"+string(body)+"\n```",
			"X-Cairn-Delivery: "+r.Header.Get("X-Cairn-Delivery")+"\nX-Cairn-Signature: "+r.Header.Get("X-Cairn-Signature")+"\n")
		return 204
	})
	at := event.ParseTime("2026-01-05T10:00:00Z")
	w := newWebhook(configure(t, "webhook", rc.URL).ways[0])
	w.take(search.Record{Event: &event.Event{Position: 42, Source: "agents", Sender: "web-01", ID: "7", OccurredAt: at, ReceivedAt: at}, Bytes: []byte(`{"id":7,"host":"web-01"}`)})
	must(t, w.send(t.Context()))
	if len(rc.events(t)) != 1 {
		t.Error("nothing was sent")
	}
}

func TestNoEventWedgesAWebhook(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		sized := func(id string, n int) string { return trailtest.Element("a", id, strings.Repeat("é", n/2)) }
		tr.Send(sized("damaged", 10))
		tr.Tamper("update delivery set body = $1", []byte("junk"))
		tr.Send(sized("small", 10), sized("fits", 40_000), sized("alone", 40_000), sized("refused", 200_000), sized("huge", 5<<20), sized("after", 10))
		rc := receive(t)
		rc.answerWith(func(_ http.ResponseWriter, _ *http.Request, body []byte) int {
			if len(body) > 1_000_000 {
				t.Errorf("a body has %d bytes", len(body))
			} else if len(body) > 100_000 {
				return 413
			}
			return 200
		})
		start(t, tr, configure(t, "webhook", rc.URL, agents)).awaitCaughtUp()
		var got []string
		for _, e := range rc.events(t) {
			got = append(got, e.ID+":"+e.Omitted)
			if (e.Raw == "") == (e.Omitted == "") || !strings.HasPrefix(e.Text, "ééé") {
				t.Errorf("%.200v", e)
			}
		}
		if want := "damaged:damaged small: fits: alone: refused:too_large huge:too_large after:"; strings.Join(got, " ") != want {
			t.Errorf("got %q", got)
		}
	})
}

func TestEveryEventFitsAMessage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func(name string) string {
			return strings.Repeat(rapid.StringOfN(rapid.RuneFrom([]rune("a]\"\\<\n\x01é\u202e🚀")), 0, 4, -1).Draw(t, name), rapid.IntRange(0, 900).Draw(t, "times"))
		}
		r := search.Record{Event: &event.Event{Position: 1 << 62, OccurredAt: 1, ReceivedAt: 1}, Bytes: []byte(text("bytes"))}
		for _, c := range event.Columns {
			*c.Field(r.Event) = text(c.Name)
		}
		limit := rapid.IntRange(2<<10, 20_000).Draw(t, "limit")
		m := string(message(r, limit))
		var e copied
		if err := json.Unmarshal([]byte(m[strings.Index(m, `] {"position"`)+2:]), &e); err != nil || len(m) > limit || strings.Contains(m, "\n") {
			t.Fatalf("%v: %d bytes: %s", err, len(m), m)
		}
		if whole := e.Raw == string(r.Bytes) && e.Text == r.Text; e.Position != r.Position || !whole && e.Omitted == "" {
			t.Fatalf("it was changed without a word: %s", m)
		}
	})
}

func TestFailuresHaveShortCodes(t *testing.T) {
	t.Parallel()
	rc, secure := receive(t), httptest.NewTLSServer(nil)
	defer secure.Close()
	rc.answerWith(func(w http.ResponseWriter, r *http.Request, _ []byte) int {
		switch r.URL.Path {
		case "/slow":
			<-r.Context().Done()
		case "/elsewhere":
			t.Error("it followed a redirect")
		}
		w.Header().Set("Location", "/elsewhere")
		w.Header().Set("Date", "Mon, 05 Jan 2026 10:00:00 GMT")
		w.Header().Set("Retry-After", "Mon, 05 Jan 2026 10:00:07 GMT")
		return 307
	})
	for url, want := range map[string]string{
		rc.URL + "/in": "http_307", rc.URL + "/slow": "timeout", secure.URL: "tls", "http://" + testenv.FreeAddress(t): "connect",
		strings.Replace(rc.URL, "http", "https", 1): "tls",
	} {
		tr := trailtest.Open(t, trailtest.Backends[0].New(t))
		setup := configure(t, "webhook", url+"?key=hidden", `timeout = "1s"`)
		s := start(t, tr, setup)
		s.awaitFailure(want)
		s.stop()
		if want == "timeout" {
			continue
		}
		f := classify(newPoster(setup.ways[0]).post(t.Context(), nil, http.Header{}))
		if strings.Contains(f.cause.Error(), "hidden") || (f.retryAfter.Seconds() == 7) != (want == "http_307") {
			t.Errorf("%s: %+v", url, f)
		}
	}
}
