package hec

import (
	"net/url"
	"slices"
	"testing"

	"cairn/internal/config"
	"cairn/internal/source"
	"cairn/internal/testkit/sourcetest"
)

func with(t testing.TB, fields map[string]any) source.Kind {
	kind, err := New(config.Source{Name: sourcetest.Name, Mapping: config.Mapping{Fields: fields}})
	if err != nil {
		t.Fatal(err)
	}
	return kind
}

const gitHubAudit = `{"event":{"_document_id":"d1","@timestamp":1767607200000,"action":"repo.destroy","actor":"pat","actor_ip":"192.0.2.7","repo":"acme/api"}}`

func TestEnvelopes(t *testing.T) {
	for body, want := range map[string]string{
		`{"time":"1767607200.5","host":"h1","sourcetype":"auth","event":"first"}`: "sender=h1|type=auth|text=first|at=2026-01-05T10:00:00.500000Z",
		`{"sourcetype":"_json","event":{"action":"b","host":"a.example"}}`:        `type=b|text={"action":"b","host":"a.example"}`,
		`{"event":""}`:       "",
		`{"fields":{"a":1}}`: `text={"fields":{"a":1}}`,
		gitHubAudit:          "id=d1|type=repo.destroy|actor=pat|ip=192.0.2.7|target=acme/api|text=repo.destroy acme/api|at=2026-01-05T10:00:00.000000Z",
	} {
		sourcetest.Want(t, sourcetest.One(t, with(t, nil), body), want)
	}
}

func TestAnEventInANewEnvelopeIsADuplicate(t *testing.T) {
	kind := with(t, nil)
	if got := sourcetest.Novelty(sourcetest.One(t, kind, gitHubAudit), sourcetest.One(t, kind, `{"time":1767607299,`+gitHubAudit[1:])); got != source.Duplicate {
		t.Errorf("got %v", got)
	}
}

func TestRawLinesAndTheQuery(t *testing.T) {
	endpoint := Endpoint(true, url.Values{"host": {"h 1"}, "sourcetype": {"auth"}, "token": {"secret"}})
	if endpoint != "raw?host=h+1&sourcetype=auth" {
		t.Fatalf("got %s", endpoint)
	}
	d := sourcetest.Delivery("\uFEFF{plain\r\n \r\n{\"msg\":\"json\"}", HeaderEndpoint, endpoint)
	events, err := with(t, nil).Read(d, 2)
	if err != nil || len(events) != 2 {
		t.Fatalf("got %v, %v", events, err)
	}
	sourcetest.Want(t, events[0], "sender=h 1|type=auth|text={plain")
	sourcetest.Want(t, events[1], "sender=h 1|type=auth|text=json")
	if got, _ := events[0].Span.In(d.Body); string(got) != "{plain" {
		t.Errorf("the bytes are %q", got)
	}
	if _, err := with(t, nil).Read(d, 1); err == nil {
		t.Error("two lines passed a limit of one")
	}
}

func TestHostsNeedNotBeSenders(t *testing.T) {
	kind := with(t, map[string]any{"sender": []any{}, "actor": "fields.who"})
	sourcetest.Want(t, sourcetest.One(t, kind, `{"host":"pod-x7","fields":{"who":"pat"},"event":"a"}`, HeaderEndpoint, "event?host=pod-x8"), "actor=pat|text=a")
}

func FuzzEvents(f *testing.F) { sourcetest.Fuzz(f, with(f, nil), []string{gitHubAudit}) }

func FuzzRaw(f *testing.F) { sourcetest.Fuzz(f, with(f, nil), nil, HeaderEndpoint, "raw") }

func TestDockersLine(t *testing.T) {
	const at = "|at=2026-01-05T10:00:00.000000Z"
	for line, want := range map[string]string{
		`"worker started\r"`: "text=worker started",
		`42`:                 "text=42",
		`{"action":"login","user":"pat","msg":"in","time":"noon"}`: "type=login|actor=pat|text=in",
		`"{\"action\":\"login\",\"msg\":\"in\"}"`:                  `type=login|text={"action":"login","msg":"in"}`,
		`"{cut"`: "text={cut",
	} {
		e := sourcetest.One(t, with(t, nil), `{"event":{"line":`+line+`,"source":"stderr","tag":"0a","attrs":{}},"time":"1767607200.000000","host":"h1"}`)
		sourcetest.Want(t, e, "sender=h1|"+want+at)
	}
	sourcetest.Want(t, sourcetest.One(t, with(t, nil), `{"event":{"line":42,"source":"main.c"}}`), `text={"line":42,"source":"main.c"}`)
}

func TestRawFraming(t *testing.T) {
	const a, b = `{"action":"a"}`, `{"action":"b"}`
	for body, want := range map[string][]string{
		a + b:                            {a, b},
		" " + a + " " + b + " \r\nwords": {a, b, "words"},
		"[" + a + ",\n" + b + "]":        {a, b},
		"{\n\"Records\": [\n" + a + "," + b + "\n]}\n": {a, b},
		"{\n \"action\": \"a\"\n}\n" + b:               {"{\n \"action\": \"a\"\n}", b},
		a + " and words":                               {a + " and words"},
		"{\"cut\":\n" + a + "\n" + b:                   {`{"cut":`, a, b},
		"[INFO] up\n[1,2]\n[]\n,":                      {"[INFO] up", "[1,2]", "[]", ","},
	} {
		d := sourcetest.Delivery(body, HeaderEndpoint, "raw")
		events, err := with(t, nil).Read(d, 10)
		var got []string
		for _, e := range events {
			got = append(got, body[e.Span.Start:e.Span.End()])
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v", body, got, err)
		}
	}
	for _, body := range []string{a + a + a, "[" + a + "," + a + "," + a + "," + a + "]", `{"Records":[` + a + "," + a + "," + a + "]}"} {
		if _, err := with(t, nil).Read(sourcetest.Delivery(body, HeaderEndpoint, "raw"), 2); err == nil {
			t.Errorf("%s passed a limit of two", body)
		}
	}
}

func TestAnEnvelopeIsOpenedOnlyWhereTheSourceSays(t *testing.T) {
	const body = `{"host":"h1","time":1767607200,"event":{"Records":[{"action":"a","msg":"m"}]}}`
	sourcetest.Want(t, sourcetest.One(t, with(t, nil), body), `sender=h1|text={"Records":[{"action":"a","msg":"m"}]}|at=2026-01-05T10:00:00.000000Z`)
	sourcetest.Want(t, sourcetest.One(t, with(t, nil), `{"Records":[{"action":"a","msg":"m"}]}`), "type=a|text=m")
	kind, err := New(config.Source{Name: sourcetest.Name, Mapping: config.Mapping{Records: new("event.Records")}})
	if err != nil {
		t.Fatal(err)
	}
	sourcetest.Want(t, sourcetest.One(t, kind, body), "sender=h1|type=a|text=m|at=2026-01-05T10:00:00.000000Z")
}

func TestTheQuerysTime(t *testing.T) {
	for _, c := range []struct {
		query, body string
		undated     bool
	}{
		{"time=1767607200", `{"time":"noon"}`, false},
		{"time=noon", `{"time":1767607200}`, false},
		{"time=noon", "words", true},
		{"", "words", false},
	} {
		if e := sourcetest.One(t, with(t, nil), c.body, HeaderEndpoint, "raw?"+c.query); (e.BadTime != nil) != c.undated {
			t.Errorf("%+v: got %v", c, e.BadTime)
		}
	}
}
