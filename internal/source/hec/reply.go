package hec

import (
	"encoding/json"
	"errors"
	"net/http"

	"cairn/internal/source"
)

var (
	errNoToken = errors.New("no token; send the header Authorization: Splunk TOKEN")
	errScheme  = errors.New("the Authorization header does not start with Splunk, Bearer or Basic")
)

// An Answer is a row of Splunk's table. Clients match its code, and some its text.
type Answer struct {
	status, code int
	text         string
}

// The answers that are not to a delivery.
var (
	Healthy     = Answer{http.StatusOK, 17, "HEC is healthy"}
	Unhealthy   = Answer{http.StatusServiceUnavailable, 18, "HEC is unhealthy, queues are full"}
	AckDisabled = Answer{http.StatusBadRequest, 14, "ACK is disabled"}
)

// With returns the status and the body. Cairn's own reason, if any, goes in "error".
func (a Answer) With(reason string) (status int, body []byte) {
	body, _ = json.Marshal(struct {
		Text  string `json:"text"`
		Code  int    `json:"code"`
		Error string `json:"error,omitempty"`
	}{a.text, a.code, reason})
	return a.status, body
}

// Reply never gives an ackId: success already means durable, and a client that gets none
// waits for nothing more.
func (Kind) Reply(o source.Outcome) (int, []byte) { return answer(o).With(o.Reason) }

func answer(o source.Outcome) Answer {
	switch {
	case o.Empty:
		// Clients test a token by sending nothing, and expect this.
		return Answer{http.StatusBadRequest, 5, "No data"}
	case o.Case == source.Stored:
		return Answer{http.StatusOK, 0, "Success"}
	case o.Case == source.Unreadable:
		return Answer{http.StatusBadRequest, 6, "Invalid data format"}
	case errors.Is(o.Cause, errNoToken):
		return Answer{http.StatusUnauthorized, 2, "Token is required"}
	case errors.Is(o.Cause, errScheme):
		return Answer{http.StatusUnauthorized, 3, "Invalid authorization"}
	case o.Case == source.Refused:
		// Splunk says 403, on which more senders drop their data.
		return Answer{http.StatusUnauthorized, 4, "Invalid token"}
	case o.Case == source.Oversize:
		return Answer{http.StatusRequestEntityTooLarge, 6, "Invalid data format"}
	}
	return Answer{http.StatusServiceUnavailable, 9, "Server is busy"}
}
