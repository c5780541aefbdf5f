package client

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// A script answers each request with its next reply, and notes when it was asked.
type script struct {
	replies []*http.Response
	began   time.Time
	asked   []time.Duration
}

func (s *script) RoundTrip(*http.Request) (*http.Response, error) {
	reply := s.replies[len(s.asked)]
	s.asked = append(s.asked, time.Since(s.began))
	reply.Body = http.NoBody
	return reply, nil
}

func TestATailWaitsAsLongAsAProxyAsks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		until := time.Now().Add(40 * time.Second).UTC().Format(http.TimeFormat)
		server := &script{began: time.Now(), replies: []*http.Response{
			{StatusCode: http.StatusOK},
			{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {until}}},
			{StatusCode: http.StatusServiceUnavailable, Header: http.Header{"Retry-After": {"86400"}}},
			{StatusCode: http.StatusUnauthorized},
		}}
		c := &Client{Out: io.Discard, Notes: io.Discard, server: &url.URL{}, http: &http.Client{Transport: server}}
		err := c.Tail(t.Context(), url.Values{})
		want := []time.Duration{0, reconnect, 40 * time.Second, 40*time.Second + longestPause}
		if err == nil || !slices.Equal(server.asked, want) {
			t.Errorf("got %v after requests at %v, want a refusal after %v", err, server.asked, want)
		}
	})
}
