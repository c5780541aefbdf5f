package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/source/corvo"
	"cairn/internal/sys/files"
	"cairn/internal/sys/remote"
)

// A Server says where to send, and with what.
type Server struct {
	// URL is Cairn's address, or the whole ingest route of another source.
	URL, TokenFile, CAFile string
}

const ingestPath = "/api/ingest"

type client struct {
	Server
	http  *http.Client
	route string
	token atomic.Pointer[string]
}

func (s Server) open() (*client, error) {
	base, err := remote.ParseURL(s.URL)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(base.Path, ingestPath) {
		base = base.JoinPath(ingestPath)
	}
	c := &client{Server: s, route: base.String()}
	if c.http, err = remote.NewClient(s.CAFile); err != nil {
		return nil, err
	}
	c.http.Timeout = 2 * time.Minute
	return c, c.readToken()
}

func (c *client) readToken() error {
	text, err := files.ReadText(c.TokenFile)
	if err != nil {
		return fmt.Errorf("--token-file: %w", err)
	}
	words := strings.Fields(string(text))
	if len(words) != 1 {
		return fmt.Errorf("the token file %s must hold one token and nothing else", c.TokenFile)
	}
	c.token.Store(&words[0])
	return nil
}

// An answer is any reply from the server, or from a proxy before it.
type answer struct {
	status     int
	reason     string
	retryAfter time.Duration
	// onlyHost is the one host that the token speaks for, if it is tied to one.
	onlyHost string
}

func (a answer) ok() bool { return a.status/100 == 2 }

func (a answer) Error() string {
	return fmt.Sprintf("the server answered %d (%s)", a.status, cmp.Or(a.reason, http.StatusText(a.status)))
}

// post sends a batch. The heartbeat's interval rides with every one.
func (c *client) post(ctx context.Context, b batch, heartbeat time.Duration, again bool) (answer, error) {
	first := corvo.Batch{
		Stream: b.Stream, First: b.Next, Prev: b.Chain, Again: again,
		HeartbeatSeconds: int64(max(heartbeat, time.Second).Seconds()), SentAt: event.At(time.Now()),
	}.Element(b.Host)
	body := append(append(make([]byte, 0, len(first)+b.size()+len(b.elements)+2), '['), first...)
	for _, element := range b.elements {
		body = append(append(body, ','), element...)
	}
	return c.send(ctx, append(body, ']'))
}

func (c *client) send(ctx context.Context, body []byte) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.route, bytes.NewReader(packer().EncodeAll(body, nil)))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Authorization", "Bearer "+*c.token.Load())
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Content-Encoding", "zstd")
	reply, err := c.http.Do(request)
	if err != nil {
		return answer{}, remote.Explain(err)
	}
	defer reply.Body.Close()
	var said struct{ Error string }
	text, _ := io.ReadAll(io.LimitReader(reply.Body, 64<<10))
	_ = json.Unmarshal(text, &said)
	return answer{reply.StatusCode, check.Brief(said.Error), remote.RetryAfter(reply.Header), reply.Header.Get(source.HeaderSender)}, nil
}
