package plainjson

import (
	"errors"
	"fmt"
	"strings"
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

const (
	at     = "|at=2026-01-05T10:00:00.000000Z"
	vector = `{"host":"web-01","message":"Accepted publickey","source_type":"file","timestamp":"2026-01-05T10:00:00Z"}`
	ocsf   = `{"class_uid":1007,"type_uid":100701,"time":1767607200000,"timestamp":"2030-01-01T00:00:00Z","status_id":2,"message":"A process started.",` +
		`"metadata":{"uid":"m1"},"actor":{"user":{"name":"pat"}},"device":{"hostname":"pc7"},"process":{"cmd_line":"id -u","file":{"path":"/bin/id"}}}`
)

func TestDefaults(t *testing.T) {
	for body, want := range map[string]string{
		vector: "text=Accepted publickey" + at,
		ocsf:   "id=m1|type=100701|actor=pat|exe=/bin/id|target=pc7|outcome=failure|text=A process started: id -u" + at,

		`{"date":1767607200.0,"log":"from Fluent Bit\n"}`:                                  "text=from Fluent Bit" + at,
		`{"time":0.032,"ts":1767607200,"msg":"slow","status":503}`:                         "outcome=failure|text=slow" + at,
		`{"event":{"action":"delete","outcome":"success"},"user.name":"pat","target":"x"}`: "type=delete|actor=pat|target=x|outcome=success|text=delete x",
		`{"action":"login","actor":"first","outcome":"failure","actor":"second"}`:          `type=login|actor=second|outcome=failure|text={"action":"login","actor":"first","outcome":"failure","actor":"second"}`,
		`{ "id" : 9007199254740995, "status": 1 }`:                                         `id=9007199254740995|text={"id":9007199254740995,"status":1}`,
		`["only words"]`: "text=only words",
	} {
		sourcetest.Want(t, sourcetest.One(t, with(t, nil), body), want)
	}
}

func TestConfiguredFieldsReplaceTheDefaults(t *testing.T) {
	kind := with(t, map[string]any{"sender": "host", "Actor": []any{"who.mail", "attributes.user.name"}, "text": "argv", "time": []any{}})
	sourcetest.Want(t, sourcetest.One(t, kind, `{"host":"h1","actor":"no","attributes":{"user.name":"pat"},"argv":["ls","-l"],"time":1767607200}`), "sender=h1|actor=pat|text=ls -l")
	sourcetest.Want(t, sourcetest.One(t, kind, `{"who":{"mail":"p@example.org"},"argv":"id"}`), "actor=p@example.org|text=id")
}

func TestBadFields(t *testing.T) {
	for key, value := range map[string]any{"source": "a", "actor": ".user", "ip": "$.ip", "text": []any{"a", 7}, "target": "a[0]", "id": ""} {
		_, err := New(config.Source{Mapping: config.Mapping{Fields: map[string]any{key: value}}})
		if !strings.Contains(fmt.Sprint(err), "fields."+key) {
			t.Errorf("%s = %v: got %v", key, value, err)
		}
	}
}

func TestOnlyAPromisedIDMakesADuplicate(t *testing.T) {
	plain, named := with(t, nil), with(t, map[string]any{"id": "id"})
	for _, c := range []struct {
		kind source.Kind
		a, b string
		want source.Novelty
	}{
		{plain, vector, vector, source.New},
		{plain, `{"id":7}`, `{"id":7}`, source.New},
		{plain, ocsf, strings.ReplaceAll(ocsf, ",", ",\r\n  "), source.Duplicate},
		{plain, ocsf, strings.Replace(ocsf, "pat", "sam", 1), source.New},
		{named, `{"id":7}`, `{ "id": 7 }`, source.Duplicate},
		{named, `{"id":7}`, `{"id":7,"a":1}`, source.Differing},
		{named, `{"id":9007199254740995}`, `{"id":9007199254740996}`, source.New},
		{named, "{\"id\":\"\xfe\"}", "{\"id\":\"\xff\"}", source.New},
		{named, `{}`, `{}`, source.New},
	} {
		if got := sourcetest.Novelty(sourcetest.One(t, c.kind, c.a), sourcetest.One(t, c.kind, c.b)); got != c.want {
			t.Errorf("%s then %s: got %v, want %v", c.a, c.b, got, c.want)
		}
	}
}

// Stored events hold keys that are derived from these.
func TestIdentitiesNeverChange(t *testing.T) {
	e := sourcetest.One(t, with(t, map[string]any{"id": "id"}), `{"id": 7, "a": [1, "b c"]}`)
	if got := fmt.Sprintf("%s %x", e.Identity, e.Content); got != "i7 87c3dc2c531e817c8c90d19d2bb618c9d9cf602982500701dc757c882c5ff7e6" {
		t.Errorf("got %s", got)
	}
}

func TestLimits(t *testing.T) {
	for _, body := range []string{strings.Repeat("{}", 4), strings.Repeat("{}x\n", 2), strings.Repeat("[", 20000)} {
		if _, err := with(t, nil).Read(sourcetest.Delivery(body), 3); !errors.As(err, new(*source.LimitError)) {
			t.Errorf("%.20s: got %v", body, err)
		}
	}
}

func FuzzRead(f *testing.F) { sourcetest.Fuzz(f, with(f, nil), []string{vector, ocsf}) }

func BenchmarkRead(b *testing.B) {
	kind, d := with(b, nil), sourcetest.Delivery(strings.Repeat(vector+"\n"+ocsf+"\n", 500))
	b.SetBytes(int64(len(d.Body)))
	for b.Loop() {
		if _, err := kind.Read(d, 1000); err != nil {
			b.Fatal(err)
		}
	}
}
