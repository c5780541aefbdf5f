package query

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cairn/internal/event"
	"cairn/internal/testkit/testenv"
)

func TestMatch(t *testing.T) {
	events := []struct {
		event.Event
		raw string
	}{
		{event.Event{ID: "1", Sender: "h1", Actor: "alice", Text: "rm -rf /srv/100%_done"},
			`{"args":["rm","-rf"],"n":9007199254740995,"price":2.50,"who":"first","who":"second"}`},
		{event.Event{ID: "2", Sender: "db-1", Actor: "alice", Text: `touch /srv/100xxdone C:\dir`},
			`{"paths":[{"name":"/a"},{"name":"/b"}],"v":"a\u0000b","k8s.io/ok":true,"who":null}`},
		{event.Event{ID: "3", Sender: "db-2", Actor: "Pat O'Neil", Text: "curl http://example.com/ÉTÉ"},
			"not JSON: Été \xff\x00"},
		{event.Event{ID: "4", Text: "5 \u212a"}, ""},
	}
	for q, want := range map[string]string{
		"": "1234", "RM -rf": "1", "100%_done": "1", `"rf /srv"`: "1", `C:\dir`: "2", "été": "3", "100*done": "",
		"http://example.com": "3", "k": "", "\u212a": "4",
		"actor:alice": "12", "actor:alic": "", "actor:Alice": "", `actor:""`: "4", "actor:*": "1234",
		"user:alice NOT rm": "2", `actor:"Pat O'Neil"`: "3", "host:db-*": "23", "host:db_*": "", "text:rm*": "1",
		"(rm OR curl) sender:h1": "1", "raw:ÉTÉ": "3", "raw:\xff\x00": "3", "raw:FIRST rm raw:second": "1",
		"json.args:-rf": "1", "json.paths.name:/b": "2", "json.k8s.io/ok:true": "2", "json.v:a\x00b": "2",
		"json.n:9007199254740995": "1", "json.n:9007199254740996": "", "json.price:2.50": "1", "json.price:2.5": "",
		"json.who:first": "", "json.who:second": "1", "json.who:*": "12", `json.who:""`: "2", "NOT json.who:*": "34",
	} {
		parsed, got := mustParse(t, q), ""
		for _, e := range events {
			if parsed.Match(&e.Event, []byte(e.raw)) {
				got += e.ID
			}
		}
		if got != want {
			t.Errorf("%q matches %q, want %q", q, got, want)
		}
	}
}

func TestPatternAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		glob := rapid.StringMatching(`[ab*]{0,7}`).Draw(t, "glob")
		s := rapid.StringMatching(`[ab]{0,7}`).Draw(t, "s")
		want := regexp.MustCompile("^" + strings.ReplaceAll(glob, "*", ".*") + "$").MatchString(s)
		if got := newPattern(strings.Split(glob, "*")).Match(s); got != want {
			t.Fatalf("got %t", got)
		}
	})
}

// A matcher that backtracked would not finish.
func TestManyWildcards(t *testing.T) {
	q := mustParse(t, "text:"+strings.Repeat("*a", 4000)+"*b*")
	if q.Match(&event.Event{Text: strings.Repeat("a", 1<<20)}, nil) {
		t.Error("matched a text with no b")
	}
}

func BenchmarkMatch(b *testing.B) {
	recorded := testenv.RecordedEvents(b)
	e := &event.Event{Sender: "web-01", Text: "head -n 33 /usr/share/perl/5.36.0/unicore/lib/InSC/Consona3.pl"}
	for _, q := range []string{"host:web-* useradd", "raw:useradd", "json.event.process.args:useradd"} {
		b.Run(q, func(b *testing.B) {
			parsed := mustParse(b, q)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				parsed.Match(e, recorded[i%len(recorded)])
			}
		})
	}
}
