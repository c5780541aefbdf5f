package hec

import (
	"net/url"
	"testing"

	"cairn/internal/config"
	"cairn/internal/source"
	"cairn/internal/source/sourcetest"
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
