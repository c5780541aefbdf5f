package codeherder

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
)

func TestPublishedVector(t *testing.T) {
	vector := strings.ReplaceAll(`{"subscriptionId":"U01","seq":2,"prevDigestHash":"aa","records":[
		{"deliveryId":"U10","eventId":"U11","eventType":"task.done","sha256":"bb"},
		{"deliveryId":"U20","eventId":"U21","eventType":"webhook.test","sha256":"cc"}],
		"digestHash":"6bc4082c736616511cee62ab3c4acde36e350803f7b57c4575460cd7bcfb3064"}`, "U", "0198a000-0000-7000-8000-0000000000")
	for _, same := range []string{vector, strings.Replace(vector, `:2`, `:2.0`, 1)} {
		if d := readDigest([]byte(same)); d.flaw != "" || len(d.records) != 2 {
			t.Fatalf("got %+v", d)
		}
	}
	for _, edit := range [][2]string{
		{`01"`, `02"`}, {`:2`, `:3`}, {`:2`, `:-2`}, {`:2`, `:2.5`}, {`:2`, `:9223372036854775807`}, {`"aa"`, `""`}, {`10"`, `12"`}, {`11"`, `12"`},
		{`task.done`, `task.open`}, {`"cc"`, `"cd"`}, {`"6bc`, `"7bc`}, {`"records":[`, `"records":[1,`},
		// The same text is hashed, with the second record hidden inside the first.
		{"\"bb\"},\n\t\t{\"deliveryId\":\"", `"bb\n`},
	} {
		edited := strings.Replace(vector, edit[0], edit[1], 1)
		if strings.HasSuffix(edit[1], `\n`) {
			edited = strings.Replace(edited, `20","eventId":"0198a000-0000-7000-8000-000000000021","eventType":"webhook.test","sha256":"`,
				`20 0198a000-0000-7000-8000-000000000021 webhook.test `, 1)
		}
		if readDigest([]byte(edited)).flaw == "" {
			t.Errorf("this passes as sound: %s", edited)
		}
	}
}

func TestSchemes(t *testing.T) {
	const body = `{"a":1.5}`
	sign := func(secret, message string) string {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(message))
		return fmt.Sprintf("%x", mac.Sum(nil))
	}
	secrets := &source.Secrets{Configured: []source.Secret{{Name: "old", Value: []byte("one")}, {Name: "new", Value: []byte("two")}}}
	for _, c := range []struct{ scheme, signature, path, want string }{
		{"", "sha256=" + sign("two", body), "", "new"},
		{"SHA256", "sha256=" + sign("one", body), "", "old"},
		{"", "sha256=" + sign("three", body), "", ""},
		{"", "", "two", ""},
		{"timestamped", "t=17,v1=" + sign("two", "17."+body), "", "new"},
		{"timestamped", "v1=00, v1=" + sign("one", "17."+body) + ", t=17", "", "old"},
		{"timestamped", "t=18,v1=" + sign("two", "17."+body), "", ""},
		{"timestamped", "t=17.x,v1=" + sign("two", "17.x."+body), "", ""},
		{"timestamped", "sha256=" + sign("two", body), "", ""},
		{"url", "anything", "two", "new"},
		{"url", "sha256=" + sign("two", body), "", ""},
		{"url", "", "three", ""},
	} {
		kind, err := New(config.Source{Signature: c.scheme})
		if err != nil {
			t.Fatal(err)
		}
		r := source.Request{Header: http.Header{}, PathSecret: c.path}
		r.Header.Set(HeaderSignature, c.signature)
		if kind.SignsBody() {
			r.Body = []byte(body)
		}
		if got, err := kind.Authenticate(r, secrets); got.Name != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%+v: got %q, %v", c, got.Name, err)
		}
	}
	if _, err := New(config.Source{Name: "herd", Signature: "md5"}); err == nil || !strings.Contains(err.Error(), `"md5"; use one of sha256`) {
		t.Errorf("got %v", err)
	}
}

func TestColumns(t *testing.T) {
	for _, ocsf := range []bool{false, true} {
		h := sample.NewCodeHerder(1, start)
		h.OCSF = ocsf
		d := h.Event("task.done", "alice@example.com", map[string]string{"title": "Ship it"})
		d.ID = strings.ToUpper(d.ID)
		e := read(t, d)
		if e.ID != strings.ToLower(d.ID) || e.Type != "task.done" || e.Actor != "alice@example.com" || e.Text != "task.done Ship it" ||
			e.OccurredAt != event.At(d.At) || e.Span.Length != len(d.Body) || (e.Outcome == event.Success) != ocsf {
			t.Errorf("got %+v", e)
		}
		if e := read(t, h.QuarterHour(0)[0]); e.Type != digestType || e.Text != "digest 1 lists 1 delivery" {
			t.Errorf("got %+v", e)
		}
	}
}

func TestWhatCountsAsADigest(t *testing.T) {
	for body, want := range map[string]bool{
		`{"type":"webhook.digest"}`:                                 true,
		`{"unmapped":{"seq":1,"digestHash":"x"}}`:                   true,
		`{"payload":null,"unmapped":{"seq":1,"prevDigestHash":""}}`: true,
		`{"unmapped":{"seq":1,"records":[]}}`:                       false,
		`{"type":"task.done","payload":{"seq":1,"digestHash":"x"}}`: false,
		`[]`: false,
	} {
		if got := read(t, sent{ID: "a", Body: []byte(body)}).Claim.(*claim).digest != nil; got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}

func TestOddBodies(t *testing.T) {
	odd := sent{ID: "a", Body: []byte("\xff not JSON")}
	if e := read(t, odd); e.ID != "a" || e.Identity != "a" || e.Unreadable == "" {
		t.Errorf("got %+v", e)
	}
	h := sample.NewCodeHerder(1, start)
	d := h.Seal(false)
	d.Records = append(d.Records, sample.HerdRecord{Delivery: "a", Sum: hexSum(odd.Body)})
	d.Rehash()
	newReceiver(t).deliver(h.Send(d)).want(wants{event.KindMissing: ": a."}).deliver(odd).want(nil)

	if _, err := ReadBody("herd", "a", []byte(strings.Repeat("[", 10_001))); !errors.Is(err, source.ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}
