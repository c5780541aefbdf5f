package corvo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/testkit/testenv"
)

// mustRead also checks that each span is exactly its element.
func mustRead(t *testing.T, elements ...[]byte) []source.Event {
	t.Helper()
	body := fmt.Appendf(nil, "[ %s\n]", bytes.Join(elements, []byte(" ,\r\n")))
	events, err := Kind{}.Read(&event.Delivery{Body: body}, len(elements))
	if err != nil || len(events) != len(elements) {
		t.Fatalf("read %d of %d events: %v", len(events), len(elements), err)
	}
	for i := range events {
		if got, _ := events[i].Span.In(body); !bytes.Equal(got, elements[i]) {
			t.Fatalf("element %d has the bytes %q", i, got)
		}
		events[i].Span = event.Span{}
	}
	return events
}

func TestRecordedEvents(t *testing.T) {
	lines := testenv.RecordedEvents(t)
	events, identities := mustRead(t, lines...), map[string]bool{}
	for i, e := range events {
		var want struct {
			ID, Host string
			Event    struct {
				Time    time.Time `json:"@timestamp"`
				Type    string    `json:"record_type"`
				Process struct{ Args []string }
			}
		}
		if err := json.Unmarshal(lines[i], &want); err != nil {
			t.Fatal(err)
		}
		command := strings.Join(want.Event.Process.Args, " ")
		if e.ID != want.ID || e.Sender != want.Host || e.Type != want.Event.Type || !e.OccurredAt.Std().Equal(want.Event.Time) ||
			e.Text == "" || command != "" && e.Text != command {
			t.Fatalf("line %d: got %+v, want %+v", i+1, e.Event, want)
		}
		identities[e.Identity] = true
	}
	if len(identities) != len(lines) {
		t.Errorf("%d identities for %d events; the two boots share serials", len(identities), len(lines))
	}
	login := event.Event{
		Sender: "web-01", ID: "43", Type: "user_login", Actor: "1000", AUID: "1000", UID: "0", Session: "1",
		Exe: "/usr/sbin/sshd", IP: "127.0.0.1", Target: "/dev/pts/0", Outcome: event.Success,
		Text: "logged-in /dev/pts/0 127.0.0.1 via /usr/sbin/sshd", OccurredAt: event.ParseTime("2026-12-25T16:56:24.588Z"),
	}
	if events[42].Event != login || events[20].Outcome != event.Failure {
		t.Errorf("the logins are %+v and %+v", events[42].Event, events[20].Event)
	}
}

func TestColumns(t *testing.T) {
	for element, want := range map[string]event.Event{
		`{}`:                                   {},
		`{"id":{},"host":[],"event":7}`:        {},
		`{"id":9007199254740995,"over":1e400}`: {ID: "9007199254740995"},
		`{"record_type":"outer"}`:              {Type: "outer", Text: "outer"},
		`{"record_type":"outer","event":{"record_type":"inner"}}`:      {Type: "inner", Text: "inner"},
		`{"event":{"user":{"ids":{"auid":1000}}}}`:                     {Actor: "1000", AUID: "1000"},
		`{"event":{"process":{"title":"cut sho"}}}`:                    {},
		`{"event":{"process":{"args":["echo","",1,"end"]}}}`:           {Text: "echo  1 end"},
		`{"event":{"process":{"args":"rm -rf /srv"}}}`:                 {Text: "rm -rf /srv"},
		`{"event":{"process":{"args":["\ud83d","C:\\u0000dir"]}}}`:     {Text: "\uFFFD C:\\u0000dir"},
		"{\"host\":\"caf\xe9\"}":                                       {Sender: "caf\uFFFD"},
		`{"host":"first","host":"second"}`:                             {Sender: "second"},
		`{"event":{"result":"unknown","@timestamp":"99999-01-01"}}`:    {},
		`{"event":{"@timestamp":"0000-01-01T00:00:00Z"}}`:              {OccurredAt: event.MinTime},
		`{"event":{"@timestamp":"1970-01-01T01:00:01.0000019+01:00"}}`: {OccurredAt: 1_000_001},
	} {
		if got := mustRead(t, []byte(element))[0].Event; got != want {
			t.Errorf("%s: got %+v, want %+v", element, got, want)
		}
	}
}

func TestIdentitiesStayDistinct(t *testing.T) {
	long := strings.Repeat("a", 8191)
	seen := map[string]string{"": "no identity"}
	for _, element := range []string{
		`{"id":9007199254740995}`, `{"id":9007199254740996}`, `{"id":"` + long + `0"}`, `{"id":"` + long + `1"}`,
		"{\"id\":\"\xfe\"}", "{\"id\":\"\xff\"}", `{"id":"\ud83d"}`, `{"id":"\ufffd"}`,
		`{"id":"12","event":{"@timestamp":"x"}}`, `{"id":"2","event":{"@timestamp":"x1"}}`,
	} {
		identity := mustRead(t, []byte(element))[0].Identity
		if other, ok := seen[identity]; ok {
			t.Errorf("%.40q has the identity of %.40q", element, other)
		}
		seen[identity] = element
	}
	if got := mustRead(t, []byte(`{"host":"h"}`))[0].Identity; got != "" {
		t.Errorf("an event with no id has the identity %q, so its twin would be dropped", got)
	}
}
