package auth

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func sessionsWith(t *testing.T, key string) *Sessions {
	t.Helper()
	s, err := NewSessions(key)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestASessionHoldsOnEveryInstanceAndNoEditDoes(t *testing.T) {
	key := strings.Repeat("k", minKey)
	one, two := sessionsWith(t, key), sessionsWith(t, key)
	rapid.Check(t, func(t *rapid.T) {
		person := Caller{Name: rapid.String().Draw(t, "name"), Role: rapid.SampledFrom([]Role{Read, Admin}).Draw(t, "role")}
		value := one.Start(person)
		if c, ok := two.Resume(value, &Tokens{}); !ok || c.Name != person.Name || c.Role != person.Role {
			t.Fatalf("got %+v", c)
		}
		at := rapid.IntRange(0, len(value)-1).Draw(t, "at")
		edited := []byte(value)
		edited[at] ^= rapid.ByteMin(1).Draw(t, "bits")
		for _, bad := range []string{string(edited), value[:at], value + "A"} {
			if _, ok := two.Resume(bad, &Tokens{}); ok {
				t.Fatalf("accepted %q", bad)
			}
		}
	})
	if _, ok := sessionsWith(t, "").Resume(sessionsWith(t, "").Start(Caller{}), &Tokens{}); ok {
		t.Error("two made-up keys agree")
	}
	if _, err := NewSessions(key[1:]); err == nil {
		t.Error("a short key was taken")
	}
}

func TestASessionEndsWithItsTimeOrItsToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		only := func(name string, role Role, secret string) *Tokens {
			ts, _, _ := index([]Token{newToken(name, role, "", secret)})
			return ts
		}
		s, tokens := sessionsWith(t, ""), only("ops", Admin, "one")
		caller, _ := tokens.Reader("one")
		value := s.Start(caller)
		time.Sleep(12*time.Hour - time.Second)
		resumed, ok := s.Resume(value, tokens)
		if !ok {
			t.Fatal("it ended early")
		}
		for why, ts := range map[string]*Tokens{"revoked": {}, "replaced": only("ops", Admin, "two"), "demoted": only("ops", Read, "one")} {
			if _, ok := s.Resume(value, ts); ok || resumed.Valid(ts) || caller.Valid(ts) {
				t.Errorf("it outlived a token that was %s", why)
			}
		}
		time.Sleep(time.Second)
		if _, ok := s.Resume(value, tokens); ok || resumed.Valid(tokens) || !caller.Valid(tokens) {
			t.Error("after 12 hours the session must end, and the bearer token must not")
		}
	})
}

func TestASecretFileAsPeopleSaveIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	t.Setenv("CAIRN_SESSION_KEY_FILE", path)
	for content, want := range map[string]string{
		"a b": "a b", "a b\n": "a b", "\ufeffa b\r\n\r\n": "a b", "\xff\xfea\x00\r\x00\n\x00": "a", "\n": "", "a\nb\n": "",
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := SecretSetting("SESSION_KEY"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
}
