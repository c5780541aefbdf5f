package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"time"

	"cairn/internal/sys/retry"
)

const (
	reconnect = 2 * time.Second
	// deaf is three of the server's keep-alives.
	deaf = 45 * time.Second
	// longestPause bounds the wait that a server can ask for.
	longestPause = time.Minute
)

// Tail prints matches as they arrive, until ctx ends. Once it has begun it rides
// out any outage, and goes on where it was.
func (c *Client) Tail(ctx context.Context, params url.Values) error {
	t := c.eventTable()
	retries := retry.Policy{First: reconnect, LongestAsked: longestPause}
	retries.OnFailure = func(err error, _ int) { c.note("The tail is broken, and will go on where it stopped: %v", err) }
	begun := false
	err := retries.Do(ctx, func() error {
		err := c.listen(ctx, params, t, &begun)
		refused, _ := errors.AsType[refusal](err)
		if !begun || refused.isFinal() || errors.As(err, &unprinted{}) {
			return retry.Final(err)
		}
		return retry.After(refused.retryAfter, err)
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // Ctrl-C is how a tail ends.
	}
	return err
}

// unprinted is a failure that reconnecting would not cure.
type unprinted struct{ error }

// listen reads one connection, and keeps its place in params.
func (c *Client) listen(ctx context.Context, params url.Values, t *table, begun *bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(deaf, cancel)
	defer watchdog.Stop()
	reply, err := c.open(ctx, "stream", params, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	*begun = true
	for lines, fields := bufio.NewReader(reply.Body), map[string]string{}; ; watchdog.Reset(deaf) {
		line, err := lines.ReadString('\n')
		if err != nil {
			return err
		}
		if name, value, ok := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); ok {
			fields[name] = value
			continue
		}
		var notice struct{ Message string }
		switch data := []byte(fields["data"]); {
		case fields["event"] != "" && json.Unmarshal(data, &notice) == nil:
			if fields["event"] == "end" {
				return errors.New(notice.Message)
			}
			c.note("%s: %s", fields["event"], notice.Message)
		case len(data) > 0:
			if err := show(c, t, []json.RawMessage{data}, eventRow); err != nil {
				return unprinted{err}
			}
		}
		if id, ok := fields["id"]; ok {
			params.Set("after", id)
		}
		clear(fields)
	}
}
