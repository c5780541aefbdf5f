//go:build interop

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"cairn/internal/cli/demo/sample"
	"cairn/internal/event"
	"cairn/internal/testkit/pgtest"
	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
)

const s3Access, s3Secret = "test-access", "test-secret"

// startSeaweed returns its address, once it has the buckets "audit" and "trino".
func startSeaweed(t *testing.T) (address string, client *minio.Client, stop func()) {
	dir, address := t.TempDir(), testenv.FreeAddress(t)
	identities := fmt.Sprintf(`{"identities":[{"name":"a","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin","Read","Write","List"]}]}`, s3Access, s3Secret)
	must(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	args := []string{"-logtostderr", "server", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=30",
		"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.port=" + portOf(address), "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"}
	for _, name := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
		args = append(args, "-"+name+"="+portOf(testenv.FreeAddress(t)))
	}
	cmd := exec.Command(testenv.Program(t, "weed", "seaweedfs"), args...)
	cmd.Dir = dir
	stop = testenv.Daemon(t, cmd, address)
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(s3Access, s3Secret, "")})
	must(t, err)
	must(t, client.MakeBucket(t.Context(), "audit", minio.MakeBucketOptions{}))
	must(t, client.MakeBucket(t.Context(), "trino", minio.MakeBucketOptions{}))
	return address, client, stop
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

// catalogueFor returns the manual's settings for a Hive catalog, with another address for S3.
func catalogueFor(t *testing.T, s3 string) []string {
	manual, err := os.ReadFile("../../docs/guides/archive.md")
	must(t, err)
	_, settings, _ := strings.Cut(string(manual), "```properties\n")
	settings, _, _ = strings.Cut(settings, "```")
	if !strings.Contains(settings, "s3.endpoint=https://s3.example") {
		t.Fatalf("the manual's settings have no endpoint to replace:\n%s", settings)
	}
	return strings.Fields(strings.ReplaceAll(settings, "https://s3.example", "http://"+s3))
}

// startTrino runs it without its launcher, in a zone other than UTC, and with the Hive connector alone.
func startTrino(t *testing.T, catalogue []string) (address string, stop func()) {
	dir, address := t.TempDir(), testenv.FreeAddress(t)
	prefix := filepath.Dir(filepath.Dir(testenv.Program(t, "trino-server", "trino-server")))
	home := filepath.Join(prefix, "opt/trino-server")
	must(t, os.MkdirAll(filepath.Join(dir, "etc/catalog"), 0o700))
	must(t, os.Mkdir(filepath.Join(dir, "plugin"), 0o700))
	must(t, os.Symlink(filepath.Join(home, "plugin/hive"), filepath.Join(dir, "plugin/hive")))
	for name, settings := range map[string][]string{
		"config": {"node.environment=test", "node.bind-ip=127.0.0.1", "node.internal-address=127.0.0.1", "http-server.http.port=" + portOf(address),
			"discovery.uri=http://" + address, "web-ui.enabled=false"},
		"catalog/hive": catalogue,
	} {
		must(t, os.WriteFile(filepath.Join(dir, "etc", name+".properties"), []byte(strings.Join(settings, "\n")), 0o600))
	}
	cmd := exec.Command(filepath.Join(prefix, "lib/jvm/bin/java"), "-Xmx3G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256M",
		"-Dfile.encoding=UTF-8", "-Djdk.attach.allowAttachSelf=true", "-Duser.timezone=Asia/Kolkata", "-Dconfig=etc/config.properties", "-cp", home+"/lib/*", "io.trino.server.TrinoServer")
	cmd.Dir, cmd.Env = dir, []string{"AWS_EC2_METADATA_DISABLED=true", "TRINO_ACCESS_KEY=" + s3Access, "TRINO_SECRET_KEY=" + s3Secret}
	return "http://" + address, testenv.Daemon(t, cmd, address)
}

// askTrino returns a statement's rows as JSON, or its error.
func askTrino(s *Server, trino, sql string) (rows string, err error) {
	u, _ := url.Parse(trino + "/v1/statement")
	u.User = url.User("test")
	for next, body := u.String(), []byte(sql); next != ""; body = nil {
		var result struct {
			NextURI string
			Data    json.RawMessage
			Error   *struct{ Message string }
		}
		reply, err := s.Try(next, "", body)
		if err != nil || json.Unmarshal([]byte(reply.Body), &result) != nil {
			return "", fmt.Errorf("%+v: %w", reply, err)
		} else if result.Error != nil {
			return "", fmt.Errorf("%s", result.Error.Message)
		}
		next, rows = result.NextURI, rows+string(result.Data)
	}
	return rows, nil
}

// awkwardly draws the characters that SQL, patterns, JSON and Unicode treat specially.
func awkwardly(r *rand.Rand, least int) string {
	letters := []rune("aAkK\u212a%_\\*?[]'\" éÉΣσςİıiß\x00\n/.😀<")
	word := make([]rune, least+r.IntN(3))
	for i := range word {
		word[i] = letters[r.IntN(len(letters))]
	}
	return string(word)
}

var addressesAndNumbers = []string{"10.1.2.3", "::ffff:10.1.2.3", "10.1.2.3:22", "110.1.2.3", "2001:DB8::1", "403.0", "1e3", "-1", "9007199254740993"}

var archiveNoon = event.ParseTime("2026-01-05T12:00:00Z")

// fillAwkwardly mixes the months' times, and splits the sample's logins between them.
func fillAwkwardly(tr *trailtest.Trail, month int) {
	r := rand.New(rand.NewPCG(1, uint64(month)))
	tr.Send(slices.Collect(slices.Chunk(strings.Split(strings.TrimSpace(string(sample.Events())), "\n"), 600))[month]...)
	for range 3 {
		var elements []string
		for range 60 {
			at := archiveNoon.Add(time.Duration(r.IntN(24)+12*month) * 30 * time.Minute)
			if month == 1 && r.IntN(40) == 0 {
				at = []event.Time{event.MinTime, event.MaxTime, -1}[r.IntN(3)]
			}
			actor := awkwardly(r, 0)
			if r.IntN(3) == 0 {
				actor = addressesAndNumbers[r.IntN(len(addressesAndNumbers))]
			}
			element, _ := json.Marshal(map[string]any{"host": awkwardly(r, 0), "who": []string{actor}, "event": map[string]any{
				"@timestamp": at, "summary": map[string]any{"actor": map[string]any{"primary": actor}},
				"process": map[string]any{"args": []string{awkwardly(r, 0), awkwardly(r, 0)}},
			}})
			elements = append(elements, strings.NewReplacer("/", []string{"/", `\/`}[r.IntN(2)], "ß", []string{"ß", "\xe2\x82"}[r.IntN(2)]).Replace(string(element)))
		}
		tr.Send(elements...)
		tr.Advance(time.Hour)
	}
}

func anyQuery(r *rand.Rand, depth int) string {
	switch kind := r.IntN(4 + 3*min(depth, 1)); kind {
	case 4:
		return "NOT " + anyQuery(r, depth-1)
	case 5, 6:
		return "(" + anyQuery(r, depth-1) + []string{" ", " OR "}[kind-5] + anyQuery(r, depth-1) + ")"
	}
	value := []rune(awkwardly(r, 1))
	name, word := []string{"", "", "sender:", "actor:", "text:", "raw:", "json.host:"}[r.IntN(7)], string(value[:1+r.IntN(len(value))/2])
	if name != "" && name != "raw:" && r.IntN(3) > 0 {
		word = "*" + word + "*"
	}
	return name + `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
}

// questions are the same on every run. They leave out Cairn's own events, which asking adds to.
func questions(months []event.Month) (paths []string) {
	r := rand.New(rand.NewPCG(2, 2))
	fixed := []string{"source:agents", "sudo", "json.event.process.exe:/usr/bin/*", `"' or 1=1 --"`, `actor:"'); drop table events; --"`,
		"actor:10.0.0.0/8", "NOT actor:10.0.0.0/8", "json.who:10.1.0.0/16", "NOT json.who:2001:db8::/32", "actor:>=403", "json.who:>9007199254740992",
		`exe:~"^/usr/bin/(sudo|id)$"`, `json.event.process.exe:~"/bin/s" OR NOT uid:<1000`}
	for i := range 40 {
		q := anyQuery(r, 2)
		if i < len(fixed) {
			q = fixed[i]
		}
		params, at := url.Values{"q": {q + " NOT source:cairn"}}, archiveNoon.Add(time.Duration(r.IntN(90))*20*time.Minute)
		if r.IntN(3) == 0 {
			params["clock"], at = []string{"received"}, months[r.IntN(len(months))].Start(0).Add(time.Duration(48*60+r.IntN(180))*time.Minute)
		}
		if end := []string{"", "from", "to"}[r.IntN(3)]; end != "" && i > 0 {
			params.Set(end, at.String())
		}
		for _, route := range []string{"count?", []string{"events?limit=400&", "histogram?", "top?", "export?"}[i%4], "events?limit=1000&"}[:2+max(0, 1-i)] {
			paths = append(paths, "/api/"+route+params.Encode())
		}
	}
	for _, position := range []int{0, 300, 800, 1500, 2500} {
		for _, part := range []string{"", "/raw", "/delivery", "/session?limit=300"} {
			paths = append(paths, fmt.Sprint("/api/events/", position, part))
		}
	}
	return append(paths, "/api/histogram?q=source:agents", "/api/top?q=source:agents", "/api/histogram?q=source:agents&clock=received",
		"/api/histogram?q=source:agents&from=2026-01-05T12:10:00Z", "/api/export?q=source:agents&format=csv",
		"/api/top?q=source:agents&fields=ip,id", "/api/top?q=source:agents&fields=json.who,actor", "/api/count?q=source:agents+is:admin",
		"/api/events?q=source:agents+is:login&order=oldest&fields=json.host", "/api/fields?q=sudo+source:agents", "/api/events/300/context")
}

// answer follows a path's cursor to the end.
func answer(s *Server, path string) (all string) {
	for cursor := ""; ; {
		reply, err := s.Try(s.URL+path+cursor, readToken, nil)
		must(s.t, err)
		all += fmt.Sprint(reply.Status, reply.Header["Cairn-Warning"], reply.Body)
		var page struct{ Next string }
		err = json.Unmarshal([]byte(reply.Body), &page)
		if err != nil || page.Next == "" {
			return all
		}
		cursor = "&cursor=" + page.Next
	}
}

func useBucket(s *Server, s3, above string) {
	s.Write("cairn.toml", fmt.Sprintf("%s\n[archive]\nafter_months = 1\nurl = 'http://%s/audit/old'\naccess_key_env = 'ACCESS'\nsecret_key_file = 'secret'\n", above, s3))
	s.Write("secret", s3Secret+"\r\n")
	s.Env = append(s.Env, "CAIRN_CONFIG=cairn.toml", "ACCESS="+s3Access)
}

func objectsIn(t *testing.T, bucket *minio.Client) (objects []string) {
	for object := range bucket.ListObjectsIter(t.Context(), "audit", minio.ListObjectsOptions{Recursive: true}) {
		must(t, object.Err)
		objects = append(objects, object.Key)
	}
	return objects
}

func TestInteropArchiveOfTwoTrailsInOneBucket(t *testing.T) {
	s3, bucket, _ := startSeaweed(t)
	s, other := NewServer(t, ""), NewServer(t, pgtest.URL(t))
	for _, each := range []*Server{s, other} {
		age(t, each.Location(), 4, threeJobs)
		useBucket(each, s3, "")
		each.Run(0, "retention", "apply")
	}
	before := objectsIn(t, bucket)
	Contains(t, s.Run(0, "redact", "4", "--reason", "a password"), "1 file of the archive was written again")
	useBucket(s, s3, "retention_months = 3")
	s.Run(0, "retention", "apply")
	after := objectsIn(t, bucket)
	kept := slices.DeleteFunc(slices.Clone(after), func(name string) bool { return !slices.Contains(before, name) })
	if len(before) != 14 || len(after) != 12 || len(kept) != 10 {
		t.Errorf("one file should go and one be replaced, each with its index, but %q became %q", before, after)
	}
	Contains(t, s.Run(0, "verify"), "dropped by retention", "1 event was redacted")
	Contains(t, other.Run(0, "verify"), "OK: 15 events")
}

func TestInteropArchiveThroughTrino(t *testing.T) {
	s3, bucket, stopSeaweed := startSeaweed(t)
	trino, stopTrino := startTrino(t, catalogueFor(t, s3))
	s := NewServer(t, "")
	months := age(t, s.Location(), 5, fillAwkwardly)
	s.Run(0, "redact", "5", "--reason", "a password")
	s.Start()
	paths, before := questions(months), map[string]string{}
	for _, path := range paths {
		before[path] = answer(s, path)
	}
	s.Stop()

	useBucket(s, s3, "")
	Contains(t, s.Run(0, "retention", "apply"), months[0].String(), months[3].String())
	Contains(t, s.Run(0, "verify"), "was archived", "OK")
	s.Run(0, "archive", "restore", months[2].String())
	stray := func(name string) {
		_, err := bucket.PutObject(t.Context(), "audit", name, strings.NewReader("not Parquet"), 11, minio.PutObjectOptions{})
		must(t, err)
	}

	awaitTrino(s, trino)
	s.Start("--trino", trino)
	Contains(t, s.Want(503, "/api/count", readToken, nil).Body, "through Trino")
	s.AwaitOutput("cairn archive table")
	makeTable(s, trino)
	rows, err := askTrino(s, trino, `select occurred_at, json_extract_scalar(from_utf8(raw), '$.host') from hive.cairn.events where "position" = 0`)
	must(t, err)
	Contains(t, rows, GetJSON[event.Event](s, "/api/events/0").OccurredAt.Std().Format(time.DateTime), "web-01")

	objects := objectsIn(t, bucket)
	stray(strings.Replace(objects[1], "_0000_", "_9999_", 1))
	for _, path := range paths {
		if got := answer(s, path); got != before[path] {
			t.Fatalf("%s: got %.600s\nwant %.600s", path, got, before[path])
		}
	}
	Contains(t, s.Get("/api/events/300/proof"), "checkpoint")
	s.Write("bundle.zip", s.Get("/api/export?format=bundle&deliveries=true&q=source:agents"))
	Contains(t, s.Run(0, "verify", "bundle", "bundle.zip", "--key", s.Get("/api/key")), "OK")

	// Trino would take a missing file for one with no match.
	must(t, bucket.RemoveObject(t.Context(), "audit", objects[1], minio.RemoveObjectOptions{}))
	for _, route := range []string{"count", "events", "histogram", "top", "export"} {
		s.Want(503, "/api/"+route+"?q=nothing-has-this", readToken, nil)
	}
	Contains(t, s.Run(1, "verify"), "the archive's file is missing")
	stopTrino()
	s.Want(503, "/api/count?clock=received&from="+months[1].String()+"-01", readToken, nil)
	s.Get("/api/events?clock=received&limit=10")
	s.Write("secret", "wrong")
	Contains(t, s.Run(2, "verify"), "NOT CHECKED", "signature")
	stopSeaweed()
	Contains(t, s.Run(2, "verify"), "NOT CHECKED", "refused")
}

// folderCatalogue has Trino read an archive that is in a folder.
func folderCatalogue(t *testing.T) []string {
	return []string{"connector.name=hive", "hive.metastore=file", "hive.metastore.catalog.dir=file://" + t.TempDir()}
}

func TestInteropArchiveInAFolderThroughDuckDBAndTrino(t *testing.T) {
	trino, _ := startTrino(t, folderCatalogue(t))
	s := NewServer(t, "")
	age(t, s.Location(), 3, fillAwkwardly)
	const archived = 2 * (600 + 180)
	var want []string
	for line := range strings.Lines(s.Start().Get("/api/export?q=source:agents")) {
		var e event.Event
		must(t, json.Unmarshal([]byte(line), &e))
		if len(want) < archived {
			want = append(want, fmt.Sprintf("%d,%d,x%X,x%X", e.Position, e.OccurredAt, e.Text, s.Get(fmt.Sprint("/api/events/", e.Position, "/raw"))))
		}
	}
	s.Stop()
	s.Write("cairn.toml", archiveInFolder)
	s.Env = append(s.Env, "CAIRN_CONFIG=cairn.toml")
	must(t, os.Mkdir(filepath.Join(s.Dir, "archive"), 0o700))
	s.Run(0, "retention", "apply")

	duck := func(sql string) string {
		out, err := s.command(t.Context(), testenv.Program(t, "duckdb", "duckdb-cli"), "-csv", "-noheader", "-c", "set autoinstall_known_extensions = false; "+sql).CombinedOutput()
		if err != nil {
			t.Fatalf("%s%v", out, err)
		}
		return string(out)
	}
	got := strings.Fields(duck(`select position, epoch_us(occurred_at), 'x' || hex(text), 'x' || hex(raw) from 'archive/*/events/*.parquet' where source = 'agents' order by 1`))
	if !slices.Equal(got, want) {
		t.Errorf("DuckDB read %d events, which are not the %d", len(got), len(want))
	}
	manual, err := os.ReadFile("../../docs/guides/archive.md")
	must(t, err)
	_, example, _ := strings.Cut(string(manual), "```sql\n")
	example, _, _ = strings.Cut(example, "```")
	Contains(t, duck(strings.ReplaceAll(example, "/srv/", "")), "web-01")

	awaitTrino(s, trino)
	makeTable(s, trino)
	Contains(t, s.Start("--trino", trino).Get("/api/count?q=source:agents"), fmt.Sprintf(`{"count":%d,"warnings":[]}`, archived*3/2))
}

func awaitTrino(s *Server, trino string) {
	var err error
	defer func() {
		if err != nil {
			s.t.Log("Trino's last answer:", err)
		}
	}()
	Await(s.t, "Trino", func() bool { _, err = askTrino(s, trino, "show schemas from hive"); return err == nil })
}

func makeTable(s *Server, trino string) {
	for statement := range strings.SplitSeq(strings.TrimSuffix(s.Run(0, "archive", "table"), ";\n"), ";") {
		_, err := askTrino(s, trino, statement)
		must(s.t, err)
	}
	// Trino answers about its schemas a little before it has a node to read them.
	Await(s.t, "a node of Trino's", func() bool {
		_, err := askTrino(s, trino, "select count(*) from hive.cairn.events")
		return err == nil
	})
}
