// Package syslog splits streams into syslog messages, reads their headers and the lines of
// logins, and follows the numbers in UniSSH's messages. Package syslogd does the listening.
package syslog

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"time"
	_ "time/tzdata" // so that a time_zone works on a machine with no zone files

	"cairn/internal/event"
	"cairn/internal/source"
)

// Name is that of the kind.
const Name = "syslog"

// The headers of a delivery, which hold the source's settings when it was read.
const (
	HeaderListen   = "Cairn-Listen"
	HeaderTimeZone = "Cairn-Time-Zone"
)

// Truncated is the type of an event that holds only the start of a message.
const Truncated = "truncated"

// Kind implements source.Kind, for deliveries that are runs of Records.
type Kind struct{}

// SignsBody implements source.Kind.
func (Kind) SignsBody() bool { return false }

// Authenticate implements source.Kind.
func (Kind) Authenticate(source.Request, *source.Secrets) (source.Credential, error) {
	return source.Credential{}, errors.New("a syslog source takes nothing over HTTP; send to its listen address")
}

// Headers implements source.Kind.
func (Kind) Headers(http.Header) url.Values { return url.Values{} }

// Reply implements source.Kind.
func (Kind) Reply(o source.Outcome) (int, []byte) { return source.Reply(o) }

// Checker implements source.Kind.
func (Kind) Checker() source.Checker { return checker }

// Read implements source.Kind.
func (Kind) Read(d *event.Delivery, maxEvents int) (events []source.Event, err error) {
	zone, err := time.LoadLocation(d.Headers.Get(HeaderTimeZone))
	if err != nil {
		return nil, err
	}
	for start := 0; start < len(d.Body); {
		if len(events) == maxEvents {
			return nil, source.TooManyEvents(maxEvents)
		}
		r, span, err := readRecord(d.Body, start)
		if err != nil {
			return nil, err
		}
		e := r.event(zone)
		e.Span, start = span, span.End()+1
		events = append(events, e)
	}
	return events, nil
}

func (r Record) event(zone *time.Location) source.Event {
	e := source.Event{Identity: r.identity(), Order: r.ReadAt.UnixNano()}
	whole := string(r.Bytes)
	m, parsed := parse(whole)
	if m.maybeHost != "" && m.maybeHost == r.Sender {
		// The listener knew this word for a host.
		_, rest := cutWord(m.text)
		m.readTag(rest)
	}
	e.Sender, e.OccurredAt = r.Sender, event.At(m.when(r.ReadAt, zone))
	switch {
	case r.Extent != Whole:
		// It claims no seq, or the whole message would conflict with it when sent again.
		e.Type, e.Text = Truncated, whole
	case parsed && !readUniSSH(&e, m):
		describe(&e.Event, m)
	}
	e.Text = cmp.Or(e.Text, whole)
	return e
}
