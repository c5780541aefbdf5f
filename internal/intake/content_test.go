package intake

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"cairn/internal/event"
	"cairn/internal/testkit/testenv"
	"cairn/internal/testkit/trailtest"
)

// eachStore turns on the jsonb column, which refuses the most.
func eachStore(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for _, backend := range trailtest.Backends {
		t.Run(backend.Name, func(t *testing.T) {
			t.Parallel()
			l := backend.New(t)
			l.JSONB = l.Database != ""
			r := newRig(t, trailtest.Open(t, l), rigOptions{})
			test(t, r)
			r.MustVerify()
		})
	}
}

func TestAwkwardContentIsStoredUnchanged(t *testing.T) {
	random := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	long := hex.EncodeToString(random)[1:]
	elements := []string{
		`{"id":"a\u0000b","action":"odd","k\u0000":1,"half":"\ud83d","literal":"C:\\u0000dir"}`,
		"{\"id\":\"\xff\",\"host\":\"caf\xe9\"}",
		`{"id":"` + long + `0","event":{"summary":{"actor":{"primary":"` + long + `0"}}}}`,
		`{"id":"` + long + `1","host":"` + strings.Repeat("€", 3000) + `"}`,
		`{"id":"` + long + `1"}`,
		`{"id":9007199254740995,"big":18446744073709551617,"exp":1e308,"over":1e400,"price":2.50}`,
		`{"id":9007199254740996}`,
		`{"id":"first","action":"login","id":"second"}`,
		`{"id":"early","event":{"@timestamp":"0000-01-01T00:00:00+23:00"}}`,
		`{"id":"late","event":{"@timestamp":"9999-12-31T23:59:59-23:00"}}`,
		`{"id":"later","event":{"@timestamp":"99999-01-01T00:00:00Z"}}`,
	}
	eachStore(t, func(t *testing.T, r *rig) {
		for range 2 {
			r.want(204, "", post{body: trailtest.Array(elements...)})
		}
		ids := map[[2]string]bool{}
		for i, e := range r.wantEvents("source:agents", len(elements)) {
			if got := r.Bytes(e); string(got) != elements[i] || !utf8.ValidString(e.Sender) || ids[[2]string{e.Sender, e.ID}] {
				t.Errorf("event %d is %.60q, from %.20q with the id %.20q", i, got, e.Sender, e.ID)
			}
			ids[[2]string{e.Sender, e.ID}] = true
		}
		r.wantEvents("id:second OR id:9007199254740995 OR id:9007199254740996", 3)
		r.wantFinding(event.KindClockSkew, "dated 9999-12-31")
	})
}

func TestUnreadableBodiesAreKeptOnce(t *testing.T) {
	packed := gzipped(sized("1", 500), gzip.BestSpeed)
	posts := []post{
		{body: []byte{}},
		{body: []byte(`{"id":"1"}`)},
		{body: []byte(`[{"id":"1"},2]`)},
		{body: []byte(`[{"id":"1"}][]`)},
		{body: packed},
		{body: packed[:len(packed)-4], encoding: "gzip"},
		{body: []byte(`[{"id":"2"}]`), encoding: "zstd"},
		{body: []byte(`[{"id":"3"}]`), encoding: "br\xff"},
		{body: gzipped(packed, gzip.BestSpeed), encoding: "gzip, gzip"},
		{body: []byte("\x28\xb5\x2f\xfd\x00\x88\x21\x00\x00[{}]"), encoding: "zstd"}, // four bytes in a 128 MiB window
	}
	eachStore(t, func(t *testing.T, r *rig) {
		for _, p := range append(posts, posts...) {
			r.want(400, "the body is kept", p)
		}
		for i, e := range r.wantEvents("type:unreadable", len(posts)) {
			got, delivery, err := r.Reader.Bytes(t.Context(), &e)
			must(t, err)
			headers, _ := url.ParseQuery(delivery.Headers)
			if !bytes.Equal(got, posts[i].body) || headers.Get("Content-Encoding") != posts[i].encoding {
				t.Errorf("body %d is kept as %q with %v", i, got, headers)
			}
		}
		r.wantEvents("source:agents", len(posts))
		r.wantFinding(event.KindUnreadable, "10 deliveries")
	})
}

func TestJSONTestSuite(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Public(t, "jsontestsuite"), "*.json"))
	if len(paths) == 0 {
		t.Fatal("the suite is empty")
	}
	eachStore(t, func(t *testing.T, r *rig) {
		wanted := map[string]string{}
		for _, path := range paths {
			name := filepath.Base(path)
			value, err := os.ReadFile(path)
			must(t, err)
			element := `{"id":"` + name + `","event":{"process":{"args":` + string(value) + `}}}`
			for i, body := range []string{string(value), "[" + element + "]"} {
				inside := i == 1
				switch status, text := r.send(post{body: []byte(body)}); {
				case status == 204 && (inside || name[0] != 'n'):
					if inside {
						wanted[element] = name
					} else if text := strings.TrimSpace(body); strings.Contains(text, "{") {
						wanted[strings.TrimSpace(text[1:len(text)-1])] = name
					}
				case status == 400 && (!inside || name[0] != 'y'):
					wanted[body] = name
				case status == 413 && len(value) > 10_000:
				default:
					t.Errorf("%s, inside an element %v: %d %s", name, inside, status, text)
				}
			}
		}
		for _, e := range r.Events("source:agents") {
			delete(wanted, string(r.Bytes(e)))
		}
		for _, name := range wanted {
			t.Errorf("%s was answered but is not stored", name)
		}
	})
}
