package remote

import (
	"errors"
	"net/http"
	"strconv"
	"time"
)

// RetryAfter returns how long a reply asks its client to wait, or zero. The header holds
// seconds or a date (RFC 9110, section 10.2.3). The caller sets its own upper limit.
func RetryAfter(reply http.Header) time.Duration {
	value := reply.Get("Retry-After")
	// For a number that is too large, ParseUint gives the largest that fits.
	seconds, err := strconv.ParseUint(value, 10, 32)
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The date is by the server's clock, which may differ from ours.
	now, err := http.ParseTime(reply.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(until.Sub(now), 0)
}
