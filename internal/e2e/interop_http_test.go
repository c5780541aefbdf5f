//go:build interop

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cairn/internal/sys/remote"
	"cairn/internal/testkit/testenv"
)

const recipeSecret = "from-the-recipe"

// withRecipe configures the tables of a recipe, whose secrets are all recipeSecret.
func (s *Server) withRecipe(tables string) *Server {
	s.Write("cairn.toml", tables)
	s.Env = append(s.Env, "CAIRN_CONFIG=cairn.toml", "SECRET="+recipeSecret)
	for _, variable := range regexp.MustCompile(`secret_env = "(\w+)"`).FindAllStringSubmatch(tables, -1) {
		s.Env = append(s.Env, variable[1]+"="+recipeSecret)
	}
	return s
}

// other runs another program to its end, in the server's folder.
func (s *Server) other(program string, args ...string) {
	s.t.Helper()
	if out, err := s.command(s.t.Context(), program, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

func (s *Server) shell(script string) {
	s.t.Helper()
	s.other("sh", "-ec", strings.ReplaceAll(script, "https://cairn.example", s.URL))
}

// awaitRow waits for a match of q, and compares its actor, target, outcome and text.
func (s *Server) awaitRow(q, want string) {
	s.t.Helper()
	Await(s.t, q, func() bool { return len(s.Matching(q)) > 0 })
	e := s.Matching(q)[0]
	if got := strings.Join([]string{e.Actor, e.Target, e.Outcome, e.Text}, "|"); got != want {
		s.t.Errorf("%s:\n got %s\nwant %s", q, got, want)
	}
}

func TestInteropCurl(t *testing.T) {
	script, splunk := recipe(t, "A script or a file"), recipe(t, "Splunk's clients")
	s := NewServer(t, "").withRecipe(script[0] + splunk[0] + recipe(t, "GitLab")[0] + recipe(t, "Vector")[0]).Start()
	s.shell(script[1] + script[1] + splunk[1])
	s.awaitRow("source:app", "pat|api|success|deploy api")
	s.awaitRow("source:splunk sender:web-01", "|||backup started")
	Contains(t, s.Get("/api/count?q=source:app"), `"count":1,`)
}

func TestInteropGitea(t *testing.T) {
	s := NewServer(t, "").withRecipe(strings.Replace(recipe(t, "GitHub")[0], `name = "github"`, `name = "gitea"`, 1)).Start()
	gitea, address := testenv.Program(t, "gitea", "gitea"), testenv.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	s.Write("app.ini", fmt.Sprintf(`I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
%s`, port, strings.Replace(recipe(t, "Gitea")[1], "external, cairn.example", "loopback", 1)))
	s.Env = append(s.Env, "HOME="+s.Dir, "USER=git", "GITEA_WORK_DIR="+s.Dir, "GITEA_LOGIN=sam:a-long-password")
	config := "--config=" + filepath.Join(s.Dir, "app.ini")
	s.other(gitea, "migrate", config)
	s.other(gitea, "admin", "user", "create", config, "--admin", "--username=sam", "--password=a-long-password", "--email=sam@example.org", "--must-change-password=false")
	testenv.Daemon(t, s.command(t.Context(), gitea, "web", config), address)
	api := func(method, path, body string) {
		s.other("curl", "--fail-with-body", "-sS", "-u", "sam:a-long-password", "-X", method, "--json", body, "http://"+address+"/api/v1"+path)
	}

	api("POST", "/orgs", `{"username":"acme"}`)
	s.shell(strings.ReplaceAll(recipe(t, "Gitea")[0], "https://gitea.example", "http://"+address))
	api("POST", "/orgs/acme/repos", `{"name":"api","auto_init":true,"default_branch":"main"}`)
	api("POST", "/repos/acme/api/contents/a.txt", `{"content":"YQ==","message":"Add a café 🚀","new_branch":"work"}`)
	api("POST", "/repos/acme/api/issues", `{"title":"Rotate <the> keys"}`)
	s.awaitRow("type:repository.created", "sam|acme/api||repository created: acme/api")
	s.awaitRow("type:push café", "sam|acme/api||pushed 1 commit to branch work in acme/api: Add a café 🚀")
	s.awaitRow("type:issues.opened", "sam|acme/api||issues opened: #1 Rotate <the> keys in acme/api")
	api("DELETE", "/repos/acme/api/branches/work", "{}")
	s.awaitRow("type:delete", "sam|acme/api||delete: branch work in acme/api")
	s.wantFindingKinds()
}

func TestInteropKubernetes(t *testing.T) {
	blocks, ca := recipe(t, "Kubernetes"), testenv.NewAuthority(t)
	cert, key := ca.Issue(t, "cairn.example")
	s := NewServer(t, "").withRecipe(blocks[0]).Start("--tls-cert", cert, "--tls-key", key)
	trust, err := remote.TLS(ca.File)
	must(t, err)
	s.Client.Transport = &http.Transport{TLSClientConfig: trust}
	local := strings.NewReplacer("https://cairn.example", s.URL, "/etc/kubernetes/audit/cairn-ca.pem", ca.File, "SECRET", recipeSecret,
		"/etc/kubernetes/audit", s.Dir, "/var/log/kubernetes", s.Dir)
	s.Write("cairn.yaml", local.Replace(blocks[1]))
	s.Write("policy.yaml", blocks[2])
	s.Write("tokens.csv", "sam-token,sam,1,system:masters\neve-token,eve,2\n")

	store, peers, address := testenv.FreeAddress(t), "http://"+testenv.FreeAddress(t), testenv.FreeAddress(t)
	testenv.Daemon(t, exec.Command(testenv.Program(t, "etcd", "etcd-server"), "--data-dir", filepath.Join(s.Dir, "etcd"),
		"--listen-client-urls", "http://"+store, "--advertise-client-urls", "http://"+store,
		"--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers), store)
	_, port, _ := net.SplitHostPort(address)
	stop := testenv.Daemon(t, s.command(t.Context(), testenv.Program(t, "kube-apiserver", "kube-apiserver"), append(strings.Fields(local.Replace(blocks[3])),
		"--etcd-servers=http://"+store, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--tls-cert-file="+cert, "--tls-private-key-file="+key, "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-key-file="+cert, "--service-account-signing-key-file="+key, "--service-account-issuer=https://cluster.invalid",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC")...), address)
	call := func(user, method, path, body string) {
		request, err := http.NewRequestWithContext(t.Context(), method, "https://"+address+path, strings.NewReader(body))
		must(t, err)
		request.Header = http.Header{
			"Authorization": {"Bearer " + user + "-token"}, "Content-Type": {"application/json"},
			"Audit-Id": {"always-the-same"}, "X-Forwarded-For": {"192.0.2.7"},
		}
		reply, err := s.Client.Do(request)
		must(t, err)
		defer reply.Body.Close()
		_, _ = io.Copy(io.Discard, reply.Body)
	}
	Await(t, "the API server", func() bool {
		reply, _ := s.Try("https://"+address+"/readyz", "sam-token", nil)
		return reply.Status == 200
	})

	call("sam", "POST", "/api/v1/namespaces", `{"metadata":{"name":"prod"}}`)
	call("sam", "POST", "/api/v1/namespaces/prod/secrets", `{"metadata":{"name":"db"}}`)
	call("eve", "GET", "/api/v1/namespaces/prod/secrets/db", "")
	call("eve", "POST", "/api/v1/namespaces/prod/pods/web-0/exec?command=sh&command=-c&command=id", "")
	s.awaitRow("type:secrets.create", "sam|prod/db|success|create secrets prod/db")
	s.awaitRow("type:secrets.get ip:127.0.0.1", "eve|prod/db|failure|get secrets prod/db: 403 Forbidden")
	s.awaitRow("type:pods/exec.create json.stage:ResponseComplete", "eve|prod/web-0|failure|create pods/exec prod/web-0 -- sh -c id: 403 Forbidden")

	// The log file holds all that the webhook sent, and what it could not.
	s.Stop()
	call("sam", "DELETE", "/api/v1/namespaces/prod/secrets/db", "")
	readLog := func() []byte { log, _ := os.ReadFile(filepath.Join(s.Dir, "audit.log")); return log }
	Await(t, "the log", func() bool { return bytes.Contains(readLog(), []byte(`"verb":"delete","user":{"username":"sam"`)) })
	stop()
	t.Log(s.Run(0, "import", "json", "--source", "cluster", "audit.log"))
	s.Start("--tls-cert", cert, "--tls-key", key)
	s.awaitRow("type:secrets.delete", "sam|prod/db|success|delete secrets prod/db")
	Contains(t, s.Get("/api/count?q=source:cluster"), fmt.Sprintf(`"count":%d,`, bytes.Count(readLog(), []byte("\n"))))
	Contains(t, s.Get("/api/count?q=id:always-the-same"), `"count":6,`) // an exec has two stages
	s.wantFindingKinds()
}
