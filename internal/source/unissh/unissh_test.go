package unissh_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/unissh"
)

func line(seq int, source string, at int, blob, hash, more string) string {
	return fmt.Sprintf(`{"seq":%d,"source":%q,"recorded_at":%d,"entry_blob":%q,"prev_hash":%q%s}`, seq, source, at, blob, hash, more)
}

func batch(lines ...string) []byte {
	return []byte(`{"instance":"eA==","entries":[` + strings.Join(lines, ",") + `]}`)
}

const signed = `,"author_pubkey":"A6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg=",` +
	`"signature":"AQAgrX3/l5P30xZGko6aRRji7hqDpaGTodqDMaZlyrE1rkzRuz2dCJ08KKuofQOgNit26G75a/VqPz3GJhVOfqYTBQ=="`

var vectors = []string{
	line(1, "server-observed", 1700000000, "eyJldmVudCI6ImxvZ2luIiwidHMiOjE3MDAwMDAwMDB9", "EBQnE+9DuykqfBNqQtQeXwys0yAfKgEUyV+S72sg99o=", ""),
	line(2, "server-observed", 1700000001, "eyJldmVudCI6ImFjY2Vzc19ncmFudCIsInRzIjoxNzAwMDAwMDAxfQ==",
		"nlNLgvs7mUy0W41/dYcJRXCGXPxsW8uIPsh1v2QdIsc=", `,"vault_id":"BwcHBwcHBwcHBwcHBwcHBw=="`),
	line(3, "client-signed", 1700000002, "aGVsbG8=", "m51tsfz30kt1FxGFbokUNtlybli6SFkNSpsGlkzfLPw=", signed),
}

func TestChainVectors(t *testing.T) {
	withServerSeq := line(3, "client-signed", 1700000002, "aGVsbG8=", "xxdZOqaWaJd4G/S8lp/J6NULKor2ihUqzVLe8n5mbR4=", signed+`,"server_seq":9`)
	for _, third := range []string{vectors[2], withServerSeq} {
		r := newReceiver(t).post(batch(vectors[0], vectors[1], third))
		r.want(nil)
		if r.standing().Summary != "proven from seq 1 to 3" {
			t.Errorf("got %+v", r.standing())
		}
	}
	for _, change := range []string{`,"server_seq":9`, `,"vault_id":""`, `,"vault_id":"*"`, `,"prev_hash":null`, `,"recorded_at":"1700000002"`} {
		third := strings.TrimSuffix(vectors[2], "}") + change + "}"
		newReceiver(t).post(batch(vectors[0], vectors[1], third)).want(findings{event.KindChainBreak: "3"})
	}
}

func TestPublishedSignature(t *testing.T) {
	const blob = `{"account_id":"Ym9iLWFjY291bnQ=","device_id":"Ym9iLWRldmljZQ==","event":"login","ts":1700000000}`
	body := []byte(`{"instance":"aW5zdGFuY2UtaWQ=","entries":[{"seq":42,"server_seq":null,"source":"server-observed",` +
		`"recorded_at":1700000000,"author_pubkey":null,"vault_id":null,"space_id":null,` +
		`"prev_hash":"UNhY4JhezH9gQYqvDMWrWH9CwlcKiECVqejMrND2VFw=","signature":null,"entry":` + blob +
		`,"entry_blob":"` + base64.StdEncoding.EncodeToString([]byte(blob)) + `"}]}`)
	r := source.Request{Body: body, Header: http.Header{}}
	r.Header.Set("X-UniSSH-Signature", "sha256=8006caf6788f2bc1e15ea2c1075275b230f3b3c28110f1ab4bad5d5d936e1f04")
	secrets := &source.Secrets{Configured: []source.Secret{{Name: "old", Value: []byte("x")}, {Name: "new", Value: []byte("example-secret")}}}
	if c, err := (unissh.Kind{}).Authenticate(r, secrets); err != nil || c.Name != "new" {
		t.Errorf("got %v, %v", c, err)
	}
	r.Body = append(r.Body, '\n')
	if _, err := (unissh.Kind{}).Authenticate(r, secrets); err == nil {
		t.Error("a changed body passed")
	}

	e := read(t, body)[0]
	want := event.Event{
		Sender: "aW5zdGFuY2UtaWQ=", ID: "42", Type: "login", Actor: "Ym9iLWFjY291bnQ=", Target: "Ym9iLWRldmljZQ==",
		Text: "login account=Ym9iLWFjY291bnQ= device=Ym9iLWRldmljZQ==", OccurredAt: 1700000000e6, Span: event.Span{Start: 42, Length: 458},
	}
	if e.Event != want {
		t.Errorf("got %+v", e.Event)
	}
	anchored := newReceiver(t).post(body)
	anchored.want(nil)
	if anchored.standing().Summary != "proven from seq 42 to 42" {
		t.Errorf("got %+v", anchored.standing())
	}
}

func TestClientSignatures(t *testing.T) {
	for entry, want := range map[string]string{
		vectors[2]: "valid",
		strings.Replace(vectors[2], "aGVsbG8=", "aGVsbG9v", 1):           "not verifiable",
		strings.Replace(vectors[2], "A6EHv/POEL4d", "", 1):               "not verifiable",
		strings.Replace(vectors[2], `"signature"`, `"other"`, 1):         "not verifiable",
		strings.TrimSuffix(vectors[2], "}") + `,"vault_id":"Bw=="` + "}": "not verifiable",
	} {
		if e := read(t, batch(entry))[0]; e.Type != "client-signed" || !strings.HasSuffix(e.Text, "(client-signed; signature "+want+")") {
			t.Errorf("got %q, %q for %s", e.Type, e.Text, entry)
		}
	}
}

func withBlob(blob, more string) string {
	return line(7, "server-observed", 5, base64.StdEncoding.EncodeToString([]byte(blob)), strings.Repeat("A", 43)+"=", more)
}

func TestColumns(t *testing.T) {
	for blob, want := range map[string]event.Event{
		`{"event":"account_disable","account_id":"a","ts":9}`:      {Type: "account_disable", Target: "a", Text: "account_disable account=a", OccurredAt: 9e6},
		`{"event":"space_create","account_id":"a","space_id":"s"}`: {Type: "space_create", Actor: "a", Target: "s", Text: "space_create account=a space=s", OccurredAt: 5e6},
		`{"event":"access_grant","vault_id":"v","new_epoch":2,"revoke_epoch":null,"ts":9223372036854775807}`: {
			Type: "access_grant", Target: "v", Text: "access_grant vault=v new_epoch=2", OccurredAt: event.MaxTime,
		},
		`{"n":1}`: {Text: "an entry of 7 bytes", OccurredAt: 5e6},
		"\xff":    {Text: "an entry of 1 bytes", OccurredAt: 5e6},
	} {
		got := read(t, batch(withBlob(blob, `,"entry":{"event":"login"}`)))[0].Event
		want.Sender, want.ID, want.Span = "eA==", "7", got.Span
		if got != want {
			t.Errorf("got %+v for %s", got, blob)
		}
	}
}

func TestEntryAgainstBlob(t *testing.T) {
	const blob = `{"ts": 1.50, "event":"caf\u00e9", "big":18446744073709551617}`
	for shown, altered := range map[string]bool{
		`{"big":1.8446744073709552e19,"event":"café","ts":1.5}`:     false,
		`"` + base64.StdEncoding.EncodeToString([]byte(blob)) + `"`: false,
		`{"big":1.8446744073709552e19,"event":"cafe","ts":1.5}`:     true,
		`{"event":"café"}`: true,
		`null`:             true,
	} {
		r := newReceiver(t).post(batch(withBlob(blob, `,"entry":`+shown)))
		if _, got := r.live[event.KindAltered]; got != altered {
			t.Errorf("altered is %v for %s", got, shown)
		}
	}
}

func TestContentIgnoresSpelling(t *testing.T) {
	u := server(1)
	sent := read(t, u.Batch(u.Log...))[0]
	var fields map[string]any
	if err := json.Unmarshal(u.Export(), &fields); err != nil {
		t.Fatal(err)
	}
	for _, differs := range []bool{false, true} {
		if differs {
			fields["space_id"] = ""
		}
		spaced, _ := json.MarshalIndent(fields, "", " ")
		saved, err := unissh.ReadLine(u.Instance, bytes.ReplaceAll(spaced, []byte("="), []byte(`\u003d`)))
		if err != nil || saved.Identity != sent.Identity || bytes.Equal(saved.Content, sent.Content) == differs {
			t.Errorf("got %q, %v against %q", saved.Content, err, sent.Content)
		}
	}
}

func TestUnreadable(t *testing.T) {
	for body, want := range map[string]string{
		`[]`:                     "not an object",
		`{"instance":"x"}`:       `no array named "entries"`,
		`{"entries":[1]}`:        "element 1 is a number",
		`{"entries":[{"seq":`:    "ends early",
		`{"entries":[]} trailer`: "more follows",
	} {
		if _, err := (unissh.Kind{}).Read(&event.Delivery{Body: []byte(body)}, 10); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v for %s", err, body)
		}
	}
	for _, body := range [][]byte{batch(vectors...), batch(strings.Repeat("[", 10_001))} {
		if _, err := (unissh.Kind{}).Read(&event.Delivery{Body: body}, 2); !errors.As(err, new(*source.LimitError)) {
			t.Errorf("got %v", err)
		}
	}
	body := batch(vectors[0], `{"seq":0}`, `{"seq":9223372036854775807}`, vectors[1])
	var got []string
	for _, e := range read(t, body) {
		got = append(got, e.Type+" "+string(body[e.Span.Start:e.Span.End()][:8]))
	}
	if want := `[login {"seq":1 unreadable {"seq":0 unreadable {"seq":9 access_grant {"seq":2]`; fmt.Sprint(got) != want {
		t.Errorf("got %s", got)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(batch(vectors...), batch(vectors[2], withBlob("{}", "")))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		r := newReceiver(t)
		for _, body := range [][]byte{first, second} {
			if _, err := (unissh.Kind{}).Read(&event.Delivery{Body: body}, 1000); err == nil {
				if said := len(r.post(body).said); len(r.post(body).said) != said {
					t.Errorf("a repeat was reported: %v", r.said[said:])
				}
			}
		}
	})
}
