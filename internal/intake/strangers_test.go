package intake

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"sync"
	"testing"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/testkit/trailtest"
)

// stall sends the first bytes of a body that has no valid signature, and then nothing.
func (r *rig) stall(declared, sent int) net.Conn {
	conn, err := net.Dial("tcp", r.server.Listener.Addr().String())
	must(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	fmt.Fprintf(conn, "POST /api/ingest/signed HTTP/1.1\r\nHost: cairn\r\nContent-Length: %d\r\n\r\n", declared)
	_, err = conn.Write(make([]byte, sent))
	must(r.t, err)
	return conn
}

// signed posts a webhook of about that size, with the right signature.
func (r *rig) signed(id string, size int, encode func([]byte) []byte, encoding string) int {
	plain := fmt.Appendf(nil, `{"pad":"%s"}`, bytes.Repeat([]byte("x"), size))
	mac := hmac.New(sha256.New, []byte("shared"))
	mac.Write(plain)
	request, _ := http.NewRequest(http.MethodPost, r.server.URL+"/api/ingest/signed", bytes.NewReader(encode(plain)))
	request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	request.Header.Set("X-GitHub-Delivery", id)
	request.Header.Set("X-GitHub-Event", "push")
	request.Header.Set("Content-Encoding", encoding)
	reply, err := r.server.Client().Do(request)
	if err != nil {
		r.t.Error(err)
		return 0
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

func (r *rig) lobbyUse() int64 {
	r.intake.lobby.mu.Lock()
	defer r.intake.lobby.mu.Unlock()
	return r.intake.lobby.used
}

func (r *rig) wantEverybodyServed() {
	r.t.Helper()
	r.want(204, "", post{body: sized("small", 1000)})
	r.want(204, "", post{body: sized("large", 2*smallBody)})
	for i, size := range []int{100, unmetered, 2 * smallBody} {
		plain, packed := r.signed(fmt.Sprint("plain", i), size, bytes.Clone, ""), r.signed(fmt.Sprint("packed", i), size, zstded, "zstd")
		if plain/100 != 2 || packed/100 != 2 {
			r.t.Errorf("signed bodies of %d bytes got %d and %d", size, plain, packed)
		}
	}
}

func TestStrangersTakeNoRoomForBytesThatTheyHaveNotSent(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{})
	for range 100 {
		r.stall(32<<20, 10)
	}
	r.wantEverybodyServed()
	if used := r.lobbyUse(); used > 0 {
		t.Errorf("the strangers hold %d bytes", used)
	}
}

func TestAStrangerWhoFillsTheLobbyAndStallsIsCutOff(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{})
	r.intake.lobby.room = 4 << 20
	stranger := r.stall(4<<20, 4<<20-1)
	for r.lobbyUse() < 4<<20 {
		r.want(204, "", post{body: sized("small", 1000)})
	}
	r.wantEverybodyServed()
	reply, err := http.ReadResponse(bufio.NewReader(stranger), nil)
	must(t, err)
	defer reply.Body.Close()
	if status, text := r.read(reply); status != 503 {
		t.Errorf("the stranger got %d %s", status, text)
	}
}

func TestSignedBodiesThatDoNotFitTogetherTakeTurns(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{})
	r.intake.lobby.room = smallBody
	var senders sync.WaitGroup
	for i := range 8 {
		senders.Go(func() {
			// On a busy machine an upload may be slow enough to be cut off, and is then sent again.
			for status := 503; status/100 != 2; {
				status = r.signed(fmt.Sprint(i), 2*smallBody+i, bytes.Clone, "")
				if status/100 != 2 && status != 503 {
					t.Errorf("got %d", status)
					return
				}
			}
		})
	}
	senders.Wait()
	r.wantEvents("source:signed", 8)
}

func TestSenderLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqlite(t), rigOptions{limits: config.Limits{Body: 1 << 20, Events: 100, Senders: 2}})
	two := append(trailtest.Jobs("a", 1, 3), trailtest.Jobs("b", 1, 3)...)
	r.want(204, "", post{body: trailtest.Array(two...)})
	r.want(413, "2 senders", post{body: trailtest.Array(append(two, trailtest.Element("c", "1"))...)})
	r.wantEvents("source:agents", 6)
	r.wantFinding(event.KindOversize, "2 senders")
}
