package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"cairn/internal/event"
)

// WithSources configures a source of each kind, named after it. Its secret is NAME-secret.
// What follows the kind's line goes into its table.
func (s *Server) WithSources(kinds ...string) *Server {
	var tables string
	for _, kind := range kinds {
		kind, more, _ := strings.Cut(kind, "\n")
		tables += fmt.Sprintf("[[source]]\nname = %[1]q\nkind = %[1]q\nsecret_file = '%[1]s.secret'\n%s\n", kind, more)
		s.Write(kind+".secret", kind+"-secret")
	}
	s.Write("cairn.toml", tables)
	s.Env = append(s.Env, "CAIRN_CONFIG=cairn.toml")
	return s
}

// Matching returns up to 1,000 matches of q, in order of position.
func (s *Server) Matching(q string) []event.Event {
	s.t.Helper()
	events := GetJSON[struct{ Events []event.Event }](s, "/api/events?limit=1000&q="+url.QueryEscape(q)).Events
	slices.SortFunc(events, func(a, b event.Event) int { return int(a.Position - b.Position) })
	return events
}

func (s *Server) wantFindingKinds(want ...event.FindingKind) {
	s.t.Helper()
	var got []event.FindingKind
	for _, f := range GetJSON[struct{ Findings []event.Finding }](s, "/api/findings").Findings {
		got = append(got, f.Kind)
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("want the findings %v, got %s", want, s.Get("/api/findings"))
	}
}

// collector returns the status and Splunk's code, as "200/0".
func (s *Server) collector(method, path, authorisation, body string) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+"/services/collector"+path, strings.NewReader(body))
	must(s.t, err)
	request.Header.Set("Authorization", authorisation)
	reply, err := s.Client.Do(request)
	must(s.t, err)
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	answer := struct{ Code int }{-1}
	_ = json.Unmarshal(text, &answer)
	return fmt.Sprint(reply.StatusCode, "/", answer.Code)
}

func TestTheCollector(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "").WithSources("json", "hec\n[[source]]\nname = 'other'\nkind = 'hec'\nsecret_file = 'other'\n[limits]\nevents = 3")
	s.Write("other", "hec-secret")
	Contains(t, s.Run(2, "serve", "--listen", "127.0.0.1:0"), `source "other"`, "the token alone picks the source")
	s.Write("other", "other-secret")
	s.Start()
	const token = "Splunk hec-secret"
	for _, c := range [][5]string{
		{"200/0", "POST", "", token, `{"event":"a"}{"event":"b"}`},
		{"200/0", "POST", "/event/1.0/", "splunk  other-secret", `[{"event":"c"}]`},
		{"200/0", "POST", "/raw?host=h1&token=hec-secret", "Basic eDpoZWMtc2VjcmV0", "d\ne"},
		{"400/6", "POST", "/event", token, `{"event":"f"}{"event":`},
		{"400/5", "POST", "/event", token, ""},
		{"413/6", "POST", "/raw", token, "1\n2\n3\n4"},
		{"401/2", "POST", "/event?token=hec-secret", "", `{"event":"no"}`},
		{"401/3", "POST", "/event", "hec-secret", `{"event":"no"}`},
		{"401/4", "POST", "/event", "Splunk json-secret", `{"event":"no"}`},
		{"400/14", "POST", "/ack", token, `{"acks":[0]}`},
		{"200/17", "GET", "/health/1.0", "", ""},
		{"200/-1", "OPTIONS", "/event/1.0", "", ""},
	} {
		if got := s.collector(c[1], c[2], c[3], c[4]); got != c[0] {
			t.Errorf("%q: got %s", c, got)
		}
	}
	var got []string
	for _, e := range s.Matching("source:hec OR source:other") {
		got = append(got, e.SenderKey().Label()+" "+e.Text)
	}
	if want := "[hec/hec a hec/hec b other/other c hec/h1 d hec/h1 e hec/hec f hec unreadable: line 1: the JSON ends early]"; fmt.Sprint(got) != want {
		t.Errorf("got %s", got)
	}
	if kept := s.Get(fmt.Sprintf("/api/events/%d/delivery", s.Matching("sender:h1")[0].Position)); strings.Contains(kept, "hec-secret") {
		t.Errorf("the token is stored: %s", kept)
	}
}

func TestKeysThatOnlySomeKindsHave(t *testing.T) {
	t.Parallel()
	const keys = "\ntime_zone = 'Asia/Tokyo'\nfields.actor = 'who'"
	s := NewServer(t, "").WithSources("github"+keys, "gitlab\ntime_zone = 'UTC'", "hec\nfields.user = 'who'")
	Contains(t, s.Run(2, "serve", "--listen", "127.0.0.1:0"), `:6: source "github": only the kinds`, "need no time_zone", "fields.user is no column")
	s.WithSources("json"+keys).Start().Want(204, "/api/ingest/json", "json-secret", []byte(`{"who":"pat","time":"2026-01-05 19:00:00"}`))
	Contains(t, s.Get("/api/events?q=actor:pat"), `"occurred_at":"2026-01-05T10:00:00.000000Z"`)
}

func TestAwkwardJSONIsStoredAsSent(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		s.WithSources("json\n[source.fields]\nid = 'id'")
		var flags []string
		if s.Database != "" {
			flags = []string{"--jsonb"}
		}
		s.Start(flags...)
		var long string
		for i := range 512 {
			long += fmt.Sprintf("%016x", uint64(i+1)*0x9e3779b97f4a7c15)
		}
		lines := []string{
			`{"action":"odd","v":"a\u0000b","k\u0000":1,"half":"\ud83d","literal":"C:\\u0000dir"}`,
			"{\"actor\":\"\xff\xfe\",\"message\":\"caf\xe9\"}",
			`{"id":"` + long + `1","actor":"` + long + `"}`, `{"id":"` + long + `2"}`,
			`{"message":"` + strings.Repeat("é", 40<<10) + `"}`,
			`{"id":9007199254740995,"big":18446744073709551617,"exp":1e308,"over":1e400,"price":2.50}`, `{"id":9007199254740996}`,
			`{"cut":"short`,
			`{"action":"login","actor":"first","outcome":"failure","actor":"second"}`,
		}
		s.Want(204, "/api/ingest/json", "json-secret", []byte("\uFEFF"+strings.Join(lines, "\r\n")))
		events := s.Matching("source:json")
		if len(events) != len(lines) {
			t.Fatalf("got %d events", len(events))
		}
		for i, e := range events {
			if got := s.Get(fmt.Sprintf("/api/events/%d/raw", e.Position)); got != lines[i] {
				t.Errorf("line %d: got %.80q", i+1, got)
			}
		}
		for _, q := range []string{"id:9007199254740995", "actor:second json.actor:second", "type:unreadable"} {
			if n := len(s.Matching("source:json " + q)); n != 1 {
				t.Errorf("%s: got %d events", q, n)
			}
		}
		s.wantFindingKinds(event.KindUnreadable)

		s.Write("again.json", "[\n"+lines[5]+",\n"+lines[6]+"\n]")
		Contains(t, s.Run(0, "import", "json", "--source", "json", "again.json"), "Stored 0 events; 2 already there")
		Contains(t, s.Run(2, "import", "json", "--source", "agents", "again.json"), "of kind corvo")
		Contains(t, s.Run(2, "import", "json", "--source", "typo", "again.json"), `no source is named "typo"`)
		s.Run(0, "verify")
	})
}
