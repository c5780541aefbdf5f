package syslog

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"cairn/internal/event"
)

// Others is the sender of messages from hosts past a source's max_senders.
const Others = "(others)"

// A Record is a message with what Cairn knew when it read it. A syslog delivery is
// a run of them, each written as
//
//	READ_AT PEER CLIENT SENDER EXTENT LENGTH MESSAGE LF
//
// All that decides an event's identity is in its record, so records can be
// joined into deliveries in any way, and given again after a crash.
type Record struct {
	// ReadAt must differ, by a nanosecond at least, between the records of one Peer.
	ReadAt time.Time
	// Peer is an address and a port. Client is the name in its certificate, if any.
	Peer, Client string
	Sender       string
	Frame
}

const readAtLayout = "2006-01-02T15:04:05.000000000Z"

// Append adds r to a delivery's body.
func (r Record) Append(body []byte) []byte {
	body = r.ReadAt.UTC().AppendFormat(body, readAtLayout)
	for _, field := range []string{r.Peer, url.PathEscape(r.Client), url.PathEscape(r.Sender), string(r.Extent)} {
		body = append(append(body, ' '), cmp.Or(field, "-")...)
	}
	body = strconv.AppendInt(append(body, ' '), int64(len(r.Bytes)), 10)
	return append(append(append(body, ' '), r.Bytes...), '\n')
}

var errNoRecord = errors.New("it is not a run of syslog messages as Cairn spools them")

// readRecord reads the record at start, all but its Client. The next is at span.End()+1.
func readRecord(body []byte, start int) (r Record, span event.Span, err error) {
	head := bytes.SplitN(body[start:], []byte(" "), 7)
	if len(head) < 7 {
		return r, span, errNoRecord
	}
	readAt, timeErr := time.Parse(time.RFC3339, string(head[0]))
	sender, senderErr := url.PathUnescape(string(head[3]))
	length, lengthErr := strconv.Atoi(string(head[5]))
	rest := head[6]
	if errors.Join(timeErr, senderErr, lengthErr) != nil || length < 0 || length >= len(rest) || rest[length] != '\n' {
		return r, span, errNoRecord
	}
	r = Record{ReadAt: readAt, Peer: string(head[1]), Sender: sender, Frame: Frame{rest[:length], Extent(head[4])}}
	return r, event.Span{Start: len(body) - len(rest), Length: length}, nil
}

// identity is the same each time that the spool gives r. Stored events are
// deduplicated by it, so it can never change.
func (r Record) identity() string {
	return strings.Join([]string{"read", strconv.FormatInt(r.ReadAt.UnixNano(), 10), r.Peer}, " ")
}
