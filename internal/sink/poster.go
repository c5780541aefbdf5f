package sink

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"cairn/internal/sys/remote"
)

// A poster posts JSON to one URL, and follows no redirect.
type poster struct {
	client *http.Client
	url    string
}

func newPoster(w *way) poster { return poster{remote.Client(w.trust.Clone()), w.URL.String()} }

func (p poster) post(ctx context.Context, body []byte, header http.Header) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "Cairn")
	request.Header = header
	reply, err := p.client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	// Reading a short answer lets the connection serve again.
	_, _ = io.CopyN(io.Discard, reply.Body, 4<<10)
	if reply.StatusCode/100 == 2 {
		return nil
	}
	return refusal{reply.StatusCode, remote.RetryAfter(reply.Header)}
}

func (p poster) close() { p.client.CloseIdleConnections() }
