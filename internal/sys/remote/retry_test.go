package remote

import (
	"math"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"7":                              7 * time.Second,
		"86400":                          24 * time.Hour,
		"99999999999999999999999":        math.MaxUint32 * time.Second,
		"Sun, 06 Nov 1994 08:51:00 GMT":  2 * time.Minute,
		"Sunday, 06-Nov-94 08:51:00 GMT": 2 * time.Minute,
		"Sun Nov  6 08:51:00 1994":       2 * time.Minute,
		"Sun, 06 Nov 1994 08:00:00 GMT":  0,
		"-5":                             0,
		"soon":                           0,
		"":                               0,
	} {
		reply := http.Header{"Retry-After": {value}, "Date": {"Sun, 06 Nov 1994 08:49:00 GMT"}}
		if got := RetryAfter(reply); got != want {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}

func TestRetryAfterGoesByOurClockIfTheReplyHasNoDate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		until := time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)
		if got := RetryAfter(http.Header{"Retry-After": {until}}); got != time.Minute {
			t.Errorf("got %v", got)
		}
	})
}
