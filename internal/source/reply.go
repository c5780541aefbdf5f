package source

import (
	"encoding/json"
	"net/http"
)

// A Case is one of the things that can become of a delivery.
type Case int

// The cases.
const (
	// Stored means durable, or all duplicates.
	Stored Case = iota
	// Unreadable means authentic and durable, but some or all of it as opaque events.
	Unreadable
	// Refused means a bad credential.
	Refused
	// Oversize means over a limit, and not stored.
	Oversize
	// Unavailable is any fault of ours. The sender must keep the data.
	Unavailable
)

// An Outcome is what became of a delivery, and why.
type Outcome struct {
	Case   Case
	Reason string
	// Cause is the kind's own error, if that is what refused the delivery.
	Cause error
	// Empty marks a success that held no event, new or old.
	Empty bool
}

// Reply is the usual answer to an outcome. A status decides whether a sender
// keeps or drops its data: 503 is the one 5xx that every sender retries, and a
// 403 makes some drop what a 401 lets them hold through a token's rotation. An
// unreadable body succeeds, or some senders would retry it for ever.
func Reply(o Outcome) (status int, body []byte) {
	switch o.Case {
	case Stored, Unreadable:
		return http.StatusNoContent, nil
	case Refused:
		return http.StatusUnauthorized, o.JSON()
	case Oversize:
		return http.StatusRequestEntityTooLarge, o.JSON()
	default:
		return http.StatusServiceUnavailable, o.JSON()
	}
}

// JSON returns the reason as {"error":"…"}.
func (o Outcome) JSON() []byte {
	body, _ := json.Marshal(map[string]string{"error": o.Reason})
	return append(body, '\n')
}
