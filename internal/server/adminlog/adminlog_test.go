package adminlog

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cairn/internal/auth"
	"cairn/internal/config"
	"cairn/internal/ledger"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer/watch"
)

func TestMain(m *testing.M) { trailtest.Main(m) }

var must = trailtest.Must

// A rig reads what its logs have recorded.
type rig struct {
	*trailtest.Trail
	t    *testing.T
	key  *ledger.Key
	seen int
}

func newKey(t *testing.T) *ledger.Key {
	text, err := ledger.GenerateKey("")
	must(t, err)
	key, err := ledger.ParseKey(text)
	must(t, err)
	return key
}

func each(t *testing.T, test func(*testing.T, *rig)) {
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) { test(t, &rig{Trail: tr, t: t, key: newKey(t)}) })
}

func (r *rig) start() *Log { return New(r.Writer, r.key, "host-1") }

// expect flushes l, checks the texts of the new events, and returns their bytes.
func (r *rig) expect(l *Log, want ...string) (bytes string) {
	r.t.Helper()
	must(r.t, l.Flush(r.t.Context()))
	var got []string
	for _, e := range r.Events("")[r.seen:] {
		got, bytes = append(got, e.Text), bytes+string(r.Bytes(e))
	}
	r.seen += len(got)
	if !slices.Equal(got, want) {
		r.t.Errorf("got %q, want %q", got, want)
	}
	return bytes
}

func outline(t *testing.T, text string) config.Outline {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cairn.toml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	c, err := config.Load(path)
	must(t, err)
	o, err := c.Outline()
	must(t, err)
	return o
}

func tokens(namesAndSecrets ...string) (all []auth.Token) {
	for pair := range slices.Chunk(namesAndSecrets, 2) {
		all = append(all, auth.Token{Name: pair[0], Role: auth.Read, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(pair[1])))})
	}
	return all
}

func TestAChangeOfTokensIsRecordedOnce(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		one, two := r.start(), r.start()
		one.Tokens(tokens("a", "1"))
		r.expect(one, `the read token "a" was in force when Cairn began to record its tokens`)
		two.Tokens(tokens("a", "1"))
		r.expect(two)

		two.Tokens(tokens("a", "1", "b", "2"))
		r.expect(two, `the read token "b" was added`)
		one.Tokens(tokens("a", "1", "b", "2"))
		r.expect(one)

		// A token that came and went while the trail could not be written was still in force.
		one.Tokens(tokens("a", "1", "b", "2", "c", "3"))
		one.Tokens(tokens("a", "1", "b", "2"))
		r.expect(one, `the read token "c" was added`, `the read token "c" was revoked`)

		later := r.start()
		later.Tokens(tokens("b", "another"))
		r.expect(later, `the read token "a" was revoked`, `the read token "b" was revoked`, `the read token "b" was added`)
		if events := r.Events("type:token.revoked target:a"); len(events) != 1 {
			t.Errorf("got %+v", events)
		}
		r.MustVerify()
	})
}

func TestInstancesWhoseFilesDifferDoNotTakeTurns(t *testing.T) {
	each(t, func(_ *testing.T, r *rig) {
		ahead, behind := r.start(), r.start()
		behind.Tokens(nil)
		r.expect(behind)
		ahead.Tokens(tokens("new", "1"))
		r.expect(ahead, `the read token "new" was added`)
		for range 2 {
			behind.Tokens(nil)
			r.expect(behind)
			ahead.Tokens(tokens("new", "1"))
			r.expect(ahead)
		}
		behind.Tokens(tokens("other", "2"))
		r.expect(behind, `the read token "other" was added`)
		behind.Tokens(tokens("other", "2", "new", "1"))
		r.expect(behind)
	})
}

func TestAChangeOfTheConfigurationSaysWhatChanged(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		const logins, accounts = "[[rule]]\nname = 'logins'\nq = 'psql'\n", "[[rule]]\nname = 'accounts'\nq = 'useradd'\n"
		const senders = "[[source]]\nname = 'agents'\n[[source.sender]]\nname = 'web-01'\n"
		l := r.start()
		l.Configuration(outline(t, "retention_months = 24\n"+logins+accounts+senders+"[[source.sender]]\nname = 'web-02'\n"))
		r.expect(l, "when Cairn began to record its configuration, that had retention_months, rule accounts, rule logins, source agents")

		resaved := "\ufeff# A comment.\nRetention_Months=24\n\n" + accounts + logins + senders + "[[source.sender]]\nname = \"web-02\"\n"
		l = r.start()
		l.Configuration(outline(t, strings.ReplaceAll(resaved, "\n", "\r\n")))
		r.expect(l)

		l.Configuration(outline(t, "retention_months = 1\n"+accounts+senders+"[limits]\nevents = 5\n"))
		bytes := r.expect(l, "the configuration changed: added limits; removed rule logins; changed retention_months, source agents (sender.web-02.name)")
		for _, want := range []string{`"before":{"retention_months":24},"after":{"retention_months":1}`, `"before":{"name":"logins","q":"psql"}`} {
			if !strings.Contains(bytes, want) {
				t.Errorf("%s is not in %s", want, bytes)
			}
		}
	})
}

func TestASecretIsSeenToChangeAndIsNowhereInTheDatabase(t *testing.T) {
	r := &rig{Trail: trailtest.OnSQLite(t), t: t, key: newKey(t)}
	configure := func(l *Log, secret string) {
		t.Setenv("SECRET", secret)
		t.Setenv("HOOK", "https://"+secret+".example/")
		l.Configuration(outline(t, `
			source = [{name = 'lab', kind = 'corvo', secret_env = 'SECRET'}]
			sink = [{name = 'chat', kind = 'slack', URL = 'https://chat.example/`+secret+`'},
				{name = 'copy', kind = 'webhook', url_env = 'HOOK', secret_env = 'SECRET'}]
			archive = {after_months = 1, url = 'https://s3.example/audit', access_key_env = 'SECRET', secret_key_env = 'SECRET'}`))
	}
	l := r.start()
	configure(l, "hunter2")
	l.Tokens(tokens("a", "hunter2"))
	stored := r.expect(l, "when Cairn began to record its configuration, that had archive, sink chat, sink copy, source lab",
		`the read token "a" was in force when Cairn began to record its tokens`)
	configure(l, "hunter3")
	stored += r.expect(l, "the configuration changed: changed archive (keys), sink chat (url), sink copy (secret, url), source lab (secret)")
	marks := func() (all string) {
		states, err := r.Reader.AllStates(t.Context(), watch.Own)
		must(t, err)
		for _, state := range states {
			all += string(state.Value)
		}
		return all
	}
	before := marks()
	for _, secret := range []string{"hunter", ".example", tokens("a", "hunter2")[0].SHA256[:16]} {
		if strings.Contains(stored+before, secret) {
			t.Errorf("%s is in %s", secret, stored+before)
		}
	}

	// Marks depend on the key, but a new key is no change of the secrets.
	r.key = newKey(t)
	l = r.start()
	configure(l, "hunter3")
	l.Tokens(tokens("a", "hunter2"))
	r.expect(l)
	mark := newMarker(r.key).inventory(outline(t, "sink = [{name = 'chat', kind = 'slack', url = 'https://chat.example/hunter3'}]"))["sink chat"]["url"].Value
	if strings.Contains(stored+before, mark) || !strings.Contains(marks(), mark) {
		t.Errorf("the mark %s does not depend on the key", mark)
	}
}
