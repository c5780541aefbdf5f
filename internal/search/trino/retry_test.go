package trino

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// A throttle turns away some requests, and then answers that the query has finished.
type throttle struct {
	status, times int
	retryAfter    string
}

func (th *throttle) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	if th.times == 0 {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(finished))}, nil
	}
	th.times--
	return &http.Response{StatusCode: th.status, Header: http.Header{"Retry-After": {th.retryAfter}}, Body: http.NoBody}, nil
}

func TestABusyTrinoIsAskedAgainWhenItSays(t *testing.T) {
	for _, c := range []struct {
		server   throttle
		waits    time.Duration
		succeeds bool
	}{
		{throttle{429, 2, "3"}, 6 * time.Second, true},
		{throttle{429, 1, "Sat, 01 Jan 2000 00:00:09 GMT"}, 9 * time.Second, true}, // synctest's clock starts at that midnight
		{throttle{429, 1, ""}, time.Second, true},
		{throttle{503, 1, ""}, 100 * time.Millisecond, true},
		{throttle{429, 9, "1"}, 3 * time.Second, false},
		{throttle{429, 1, "3600"}, 0, false},
		{throttle{429, 1, "25"}, 20 * time.Second, false}, // the reader leaves first
		{throttle{401, 1, "1"}, 0, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := c.server
			client := &Client{http: &http.Client{Transport: &server}}
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
			defer cancel()
			began := time.Now()
			err := client.each(ctx, "", nil, nil)
			if waited := time.Since(began); waited != c.waits || (err == nil) != c.succeeds {
				t.Errorf("%+v: got %v after %v", c, err, waited)
			}
		})
	}
}
