package e2e

import (
	"net/http/cookiejar"
	"strings"
	"testing"

	"cairn/internal/testkit/ldaptest"
)

func TestSigningInAgainstADirectory(t *testing.T) {
	t.Parallel()
	d, s := ldaptest.Start(t), NewServer(t, "")
	s.Write("bind.secret", ldaptest.ServicePassword+"\r\n")
	s.Env = append(s.Env, "CAIRN_LDAP_URL="+d.TLSURL, "CAIRN_LDAP_CA_FILE="+d.CAFile, "NINHO_LDAP_BIND_DN="+ldaptest.Service,
		"CAIRN_LDAP_BIND_PASSWORD_FILE=bind.secret", "CAIRN_LDAP_BASE_DN="+ldaptest.Base, "CAIRN_LDAP_GROUP_DN="+ldaptest.Auditors,
		"CAIRN_LDAP_ADMIN_GROUP_DN="+ldaptest.Admins, "CAIRN_SESSION_KEY="+strings.Repeat("k", 32))
	Contains(t, s.Run(0, "ldap", "check", "admin"), "ok      search", "with the role admin", "password was not tried")
	Contains(t, s.Run(1, "ldap", "check", "outsider"), "FAILED  check the groups", ldaptest.Auditors)

	s.Start()
	s.Client.Jar, _ = cookiejar.New(nil)
	login := func(status int, name, password string) string {
		t.Helper()
		return s.Want(status, "/api/login", "", []byte(`{"username":"`+name+`","password":"`+password+`"}`)).Body
	}
	Contains(t, s.Want(200, "/api/login", "", nil).Body, `"directory":true`)
	refusal := login(401, "mistyped-password", "x")
	for _, attempt := range [][2]string{{"member", ""}, {"member", adminToken}, {"member", "wrong"}, {"outsider", "outsider-pw"}} {
		if got := login(401, attempt[0], attempt[1]); got != refusal {
			t.Errorf("%q: %s differs from %s", attempt, got, refusal)
		}
	}
	login(204, "Admin", "admin-pw")
	d.Stop()
	login(503, "admin", "admin-pw")
	s.Want(200, "/readyz", "", nil)
	s.Stop()
	for _, cause := range []string{"no entry matches", "did not accept the password", "not a member", "connection refused"} {
		s.AwaitOutput(cause)
	}
	if strings.Contains(s.Output(), "mistyped") || strings.Contains(s.Output(), "SESSION_KEY") {
		t.Errorf("the log says too much:\n%s", s.Output())
	}

	s.Start()
	Contains(t, s.Want(200, "/api/me", "", nil).Body, `"name":"admin","role":"admin"`)
	Contains(t, s.Get("/api/events?q=type:login"), `"actor":"admin"`, `"actor":"outsider"`, "further sign-ins refused: 1")
	Contains(t, s.Get("/api/count?q=source:cairn+json.credential:directory"), `"count":1`)
	s.Want(204, "/api/logout", "", []byte{})
	s.Want(401, "/api/me", "", nil)
	s.Run(0, "verify")
}

func TestAMissingSessionKeyWarnsAndAShortOneIsRefused(t *testing.T) {
	t.Parallel()
	s := NewServer(t, "").Start()
	s.AwaitOutput("CAIRN_SESSION_KEY is not set")
	s.Env = append(s.Env, "NINHO_SESSION_KEY=short")
	Contains(t, s.Run(2, "serve", "--listen", "127.0.0.1:0"), "openssl rand")
}
