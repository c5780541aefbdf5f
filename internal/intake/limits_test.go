package intake

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

var smallLimits = config.Limits{Body: 4096, Events: 3}

// ways returns every way to send one body.
func ways(plain []byte) (posts []post) {
	for _, p := range []post{
		{body: plain},
		{body: gzipped(plain, gzip.BestSpeed), encoding: "GZIP"},
		{body: gzipped(plain, gzip.NoCompression), encoding: "gzip"},
		{body: zstded(plain), encoding: "zstd"},
	} {
		posts = append(posts, p, post{body: p.body, encoding: p.encoding, chunked: true})
	}
	return posts
}

// The sizes are the edges of the steps in which a chunked body is read.
func TestBodyLimit(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{4096, unmetered, unmetered + 1, smallBody, smallBody + 1} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			r := newRig(t, sqlite(t), rigOptions{limits: config.Limits{Body: int64(limit), Events: 1}})
			for _, p := range ways(sized("at", limit)) {
				r.want(204, "", p)
			}
			for _, p := range ways(sized("past", limit+1)) {
				r.want(413, "iB after decompression", p)
			}
			if got := r.Bytes(r.wantEvents("source:agents", 1)[0]); !bytes.Equal(got, sized("at", limit)[1:limit-1]) {
				t.Errorf("stored %d other bytes", len(got))
			}
			r.wantFinding(event.KindOversize, "not stored")
		})
	}
}

func TestEventAndDepthLimits(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{limits: config.Limits{Body: 1 << 20, Events: 3}})
	nested := func(depth int) []byte {
		return []byte(`[{"x":` + strings.Repeat("[", depth-2) + strings.Repeat("]", depth-2) + `}]`)
	}
	r.want(204, "", post{body: trailtest.Array(trailtest.Jobs("a", 1, 3)...)})
	r.want(413, "3 events", post{body: trailtest.Array(trailtest.Jobs("b", 1, 4)...)})
	r.want(204, "", post{body: nested(10_000)})
	r.want(413, "10,000 levels", post{body: nested(10_001)})
	r.wantEvents("source:agents", 4)
	r.wantFinding(event.KindOversize, "2 bodies were")
}

func TestBombsNeedNoRoom(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{})
	large := r.intake.setup.Load().plain.large
	must(t, large.Acquire(t.Context(), 64<<20))
	defer large.Release(64 << 20)
	zeros := make([]byte, 8<<20)
	r.want(413, "32 MiB", post{body: bytes.Repeat(gzipped(zeros, gzip.BestSpeed), 128), encoding: "gzip"})
	r.want(413, "32 MiB", post{body: bytes.Repeat(zstded(zeros), 128), encoding: "zstd"})
	r.want(413, "32 MiB", post{body: []byte("\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x40\x01\x00\x00"), encoding: "zstd"}) // declares 1 GiB
	r.wantRaw(413, "32 MiB", "Content-Length: 9223372036854775807\r\n\r\n")
}

func TestEachOversizeBodyIsReportedOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{limits: smallLimits})
	r.want(401, "", post{body: sized("stranger", 5000), authorisation: "Bearer wrong"})
	for n, p := range []post{
		{body: sized("1", 5000)},
		{body: sized("2", 5000), chunked: true},
		{body: sized("3", 5000), chunked: true},
		{body: zstded(sized("4", 5000)), encoding: "zstd"},
		{body: zstded(sized("5", 5000)), encoding: "zstd"},
		{body: []byte(`[{"id":1},{},{},{}]`)},
		{body: []byte(`[{"id":2},{},{},{}]`)},
	} {
		for range 3 {
			r.want(413, "over the limit", p)
		}
		r.wantEvents("", n+1)
	}
	r.wantFinding(event.KindOversize, "7 bodies were")
}

func TestSmallBodiesPassWhileLargeOnesWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{})
	large := r.intake.setup.Load().plain.large
	must(t, large.Acquire(t.Context(), 64<<20-1))
	waited := make(chan struct{})
	go func() {
		defer close(waited)
		r.want(204, "", post{body: sized("large", smallBody+2), chunked: true})
	}()
	// The last byte cannot be had once a body is in the queue.
	for large.TryAcquire(1) {
		large.Release(1)
		time.Sleep(time.Millisecond)
	}
	for _, p := range ways(sized("small", smallBody/2)) {
		r.want(204, "", p)
	}
	r.wantEvents("", 1)
	large.Release(64<<20 - 1)
	<-waited
	r.wantEvents("", 2)
}

func TestNoRoomIs503(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{patience: 300 * time.Millisecond})
	large := r.intake.setup.Load().plain.large
	must(t, large.Acquire(t.Context(), 64<<20))
	defer large.Release(64 << 20)
	for _, p := range ways(sized("large", smallBody+2))[:3] {
		r.want(503, "send it again", p)
	}
	r.wantEvents("", 0)
}

func TestOversizeBodyWithAnUncheckedSignatureIsCounted(t *testing.T) {
	t.Parallel()
	r, posts := newRig(t, sqlite(t), rigOptions{limits: smallLimits}), ways(sized("1", 9000))
	for _, p := range posts {
		p.path = "/signed"
		r.want(413, "over the limit", p)
	}
	all, err := r.intake.refusals.Total(func() (map[string]store.Refusals, error) { return map[string]store.Refusals{}, nil })
	must(t, err)
	if got := all["signed"]; got.Count != int64(len(posts)) || !strings.Contains(got.LastReason, "4.0 KiB") {
		t.Errorf("got %+v", got)
	}
	r.wantEvents("", 0)
}
