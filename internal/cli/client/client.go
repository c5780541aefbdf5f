// Package client is the command line's side of the API: it asks, and prints the
// answer for a person or a script.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"cairn/internal/sys/remote"
	"cairn/internal/sys/terminal"
)

// A Client talks to one server.
type Client struct {
	// Out takes results, and Notes what a person should know about them.
	Out, Notes io.Writer
	// JSON prints one object a line, in place of a table.
	JSON bool

	server *url.URL
	token  string
	http   *http.Client
}

// Connect prepares c. It sends nothing yet.
func (c *Client) Connect(server, token, caFile string) (err error) {
	c.token = token
	if token == "" {
		return errors.New("set CAIRN_TOKEN to a read or admin token")
	}
	if c.server, err = remote.ParseURL(server); err != nil {
		return err
	}
	c.http, err = remote.NewClient(caFile)
	return err
}

// A refusal is any answer but success.
type refusal struct {
	status     int
	text       string
	retryAfter time.Duration
}

func (r refusal) Error() string { return r.text }

// isFinal reports whether asking again would get the same answer. A proxy's 429 and 408 pass with time.
func (r refusal) isFinal() bool {
	return r.status/100 == 4 && r.status != http.StatusTooManyRequests && r.status != http.StatusRequestTimeout
}

// open posts body, or gets if that is nil. The caller closes the answer.
func (c *Client) open(ctx context.Context, path string, params url.Values, body any) (*http.Response, error) {
	address, method, sent := c.server.JoinPath("api", path), http.MethodGet, []byte(nil)
	address.RawQuery = params.Encode()
	if body != nil {
		method = http.MethodPost
		sent, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(sent))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	reply, err := c.http.Do(request)
	if err != nil {
		return nil, remote.Explain(err)
	}
	if reply.StatusCode/100 == 2 {
		return reply, nil
	}
	defer reply.Body.Close()
	var said struct {
		Error  string
		Offset *int
	}
	_ = json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(&said)
	text := terminal.Safe(cmp.Or(said.Error, "the server answered "+reply.Status+"; check --server"))
	if q := []rune(params.Get("q")); said.Offset != nil && *said.Offset >= 0 && *said.Offset <= len(q) {
		text += fmt.Sprintf("\n  %s\n  %*s^", terminal.Safe(string(q)), len([]rune(terminal.Safe(string(q[:*said.Offset])))), "")
	}
	if reply.StatusCode == http.StatusUnauthorized {
		text = "the server refused CAIRN_TOKEN; it must be a read or admin token"
	}
	return nil, refusal{reply.StatusCode, text, remote.RetryAfter(reply.Header)}
}

func (c *Client) get(ctx context.Context, path string, params url.Values, answer any) error {
	reply, err := c.open(ctx, path, params, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if err := json.NewDecoder(reply.Body).Decode(answer); err != nil {
		return fmt.Errorf("reading the server's answer: %w", err)
	}
	return nil
}

// Post makes a change, and says that it is done.
func (c *Client) Post(ctx context.Context, path string, body any, done string) error {
	reply, err := c.open(ctx, path, nil, body)
	if err != nil {
		return err
	}
	c.note("%s", done)
	return reply.Body.Close()
}

func (c *Client) note(format string, args ...any) {
	fmt.Fprintln(c.Notes, terminal.Safe(fmt.Sprintf(format, args...)))
}
