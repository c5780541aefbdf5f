package intake

import (
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/testkit/trailtest"
)

func TestAnswers(t *testing.T) {
	t.Parallel()
	trailtest.Each(t, func(t *testing.T, tr *trailtest.Trail) {
		r, stored := newRig(t, tr, rigOptions{}), 0
		jobs := func(host string, first, last int) []byte {
			return trailtest.Array(trailtest.Jobs(host, first, last)...)
		}
		badTime := []byte(`[{"id":"t","event":{"@timestamp":"yesterday"}}]`)
		for _, c := range []struct {
			status int
			words  string
			stores int
			post   post
		}{
			{204, "", 2, post{body: jobs("a", 1, 2)}},
			{204, "", 0, post{body: jobs("a", 1, 2)}},
			{204, "", 1, post{body: jobs("a", 2, 3), path: "/agents", authorisation: "bearer " + ingestToken}},
			{204, "", 1, post{body: jobs("a", 1, 1), path: "/lab", authorisation: "Bearer " + labToken}},
			{204, "", 0, post{body: []byte(`[]`)}},
			{204, "", 2, post{body: []byte(`[{},{}]`), encoding: "identity"}},
			{204, "", 1, post{body: badTime}},
			{204, "", 0, post{body: badTime}},
			{204, "", 0, post{body: jobs("corvo-check", 1, 1), authorisation: "Bearer " + r.hostToken}},
			{204, "", 1, post{body: []byte(`[{"id":"corvo-check-7"},{"id":"real"}]`)}},
			{204, "", 1, post{body: jobs("web-01", 1, 1), authorisation: "Bearer " + r.hostToken}},
			{401, "speaks only for", 0, post{body: []byte(`[{"host":"web-01"},{"host":"b"}]`), authorisation: "Bearer " + r.hostToken}},
			{401, "no token", 0, post{body: jobs("b", 1, 1), authorisation: "Basic " + ingestToken}},
			{401, "may only read", 0, post{body: jobs("b", 1, 1), authorisation: "Bearer " + readToken}},
			{401, "not one of", 0, post{body: jobs("b", 1, 1), authorisation: "Bearer " + labToken}},
			{401, "not one of", 0, post{body: jobs("b", 1, 1), path: "/lab"}},
			{401, "not one of", 0, post{body: []byte("junk"), authorisation: "Bearer wrong"}},
			{401, "no source", 0, post{body: jobs("b", 1, 1), path: "/cairn"}},
		} {
			r.want(c.status, c.words, c.post)
			stored += c.stores
			r.wantEvents("", stored)
		}
		r.want(204, "", post{body: trailtest.Array(trailtest.Element("a", "1", "rewritten"))})
		r.wantEvents("rewritten source:agents", 1)
		r.wantFinding(event.KindConflict, `id "1"`)
		r.MustVerify()
	})
}

func TestOnlyTheCredentialsNameIsStored(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{})
	r.want(204, "", post{body: sized("1", 50), path: "/lab?token=secret", authorisation: "Bearer " + labToken})
	_, delivery, err := r.Reader.Bytes(t.Context(), &r.wantEvents("", 1)[0])
	must(t, err)
	if want := "Cairn-Peer=127.0.0.1&Cairn-Token=%24LAB"; delivery.Headers != want {
		t.Errorf("the headers are %s, want %s", delivery.Headers, want)
	}
}

func TestNothingUnrecordedIsAnsweredForGood(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{limits: smallLimits})
	r.Writer.Close()
	for _, body := range [][]byte{sized("1", 50), []byte("junk"), []byte(`[{"host":"corvo-check"}]`), sized("2", 5000)} {
		r.want(503, "send it again", post{body: body})
	}
}

func TestBodyThatStopsArriving(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{patience: 200 * time.Millisecond})
	for _, rest := range []string{
		"Content-Length: 100\r\n\r\n[{}]",
		"Content-Encoding: gzip\r\nContent-Length: 2000000\r\n\r\n",
		"Transfer-Encoding: chunked\r\n\r\n4\r\n[{}]\r\n",
		"Transfer-Encoding: chunked\r\n\r\n20000\r\n" + string(sized("1", 100_000)),
		"Transfer-Encoding: chunked\r\n\r\nnot a chunk\r\n",
	} {
		r.wantRaw(503, "stopped arriving", rest)
	}
	r.wantEvents("", 0)
}
