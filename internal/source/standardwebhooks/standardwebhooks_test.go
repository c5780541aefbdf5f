package standardwebhooks

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"cairn/internal/config"
	"cairn/internal/source"
	"cairn/internal/testkit/sourcetest"
)

// The test vector of the reference libraries.
const (
	secret    = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
	id        = "msg_p5jXN8AQM9LWM0D4loKWxJek"
	stamp     = 1614265330
	body      = `{"test": 2432232314}`
	signature = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
)

func build(secrets ...string) (source.Kind, error) {
	s := config.Source{Name: sourcetest.Name}
	for i, value := range secrets {
		s.Secrets = append(s.Secrets, config.Secret{Name: fmt.Sprint("secret ", i), Value: value})
	}
	return New(s)
}

func TestAuthenticate(t *testing.T) {
	encode, key := base64.StdEncoding.EncodeToString, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	kind, err := build("whsec_b2xk", secret, "whpk_"+encode(key[ed25519.SeedSize:]))
	if err != nil {
		t.Fatal(err)
	}
	asymmetric := "v1a," + encode(ed25519.Sign(key, fmt.Append(nil, id, ".", stamp, ".", body)))
	for _, c := range []struct {
		prefix, id, signature, body string
		age                         int64
		want                        string
	}{
		{"webhook", id, signature, body, 300, "secret 1"},
		{"svix", id, "v2,x v1,AAAA " + signature, body, -300, "secret 1"},
		{"webhook", id, asymmetric, body, 0, "secret 2"},
		{"webhook", id, asymmetric, body + " ", 0, "does not match"},
		{"webhook", id, "v2" + signature[2:], body, 0, "does not match"},
		{"webhook", "other", signature, body, 0, "does not match"},
		{"webhook", id, signature, body, 301, "a clock is wrong"},
		{"webhook", id, signature, body, -301, "a clock is wrong"},
		{"webhook", id, "", body, 0, "are all needed"},
	} {
		h := http.Header{}
		h.Set(c.prefix+"-id", c.id)
		h.Set(c.prefix+"-timestamp", fmt.Sprint(stamp))
		h.Set(c.prefix+"-signature", c.signature)
		credential, err := kind.Authenticate(source.Request{Header: h, Body: []byte(c.body), At: time.Unix(stamp+c.age, 0)}, nil)
		if got := fmt.Sprint(credential.Name, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
		if got := header(kind.Headers(h).Get, "id"); got != c.id {
			t.Errorf("it keeps the id %q", got)
		}
	}
}

func TestABadSecretIsNamedButNotShown(t *testing.T) {
	for _, bad := range []string{"whsec_not base64", "whpk_c2hvcnQ="} {
		if _, err := build(bad); err == nil || !strings.Contains(err.Error(), "secret 0") || strings.Contains(err.Error(), bad) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestColumns(t *testing.T) {
	kind, _ := build()
	e := sourcetest.One(t, kind, `{"id":"no","type":"user.deleted","timestamp":"2026-01-05T10:00:00Z","data":{"id":"u7","actor":{"email":"s@example.org"}}}`, "webhook-id", "m1")
	sourcetest.Want(t, e, "id=m1|type=user.deleted|actor=s@example.org|target=u7|text=user.deleted u7|at=2026-01-05T10:00:00.000000Z")
	if e.Identity != "m1" {
		t.Errorf("the identity is %q", e.Identity)
	}
}
