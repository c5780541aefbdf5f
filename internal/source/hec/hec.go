// Package hec speaks the protocol of Splunk's HTTP Event Collector.
package hec

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/jsonspan"
	"cairn/internal/source"
	"cairn/internal/source/mapping"
	"cairn/internal/source/records"
)

// Name is the kind's name in the configuration.
const Name = "hec"

// HeaderEndpoint is added to a delivery to say how its body is to be read: "event" or
// "raw", and then a query of defaults for its events.
const HeaderEndpoint = "Cairn-Endpoint"

// Kind implements source.Kind and source.RecordReader.
type Kind struct {
	records.Usual
	source          string
	envelopes, bare *mapping.Mapper
	// byHost is false if the configuration names another sender, or none.
	byHost bool
}

var envelope = mapping.Shape{
	Within: "event",
	First:  map[string][]string{"sender": {"host"}, "time": {"time"}},
	Last:   map[string][]string{"type": {"sourcetype"}},
}

// New returns the kind for a configured source.
func New(s config.Source) (source.Kind, error) {
	k := Kind{source: s.Name, byHost: !s.Maps("sender")}
	var err error
	if k.envelopes, err = mapping.New(s, envelope); err != nil {
		return nil, err
	}
	k.bare, err = mapping.New(s, mapping.Shape{})
	return k, err
}

// Endpoint returns the value of HeaderEndpoint. It leaves out any token in the query.
func Endpoint(raw bool, query url.Values) string {
	kept := url.Values{}
	for _, name := range []string{"host", "source", "sourcetype", "index", "time"} {
		if value := query.Get(name); value != "" {
			kept.Set(name, event.Bound(value))
		}
	}
	if raw {
		return records.Join("?", "raw", kept.Encode())
	}
	return records.Join("?", "event", kept.Encode())
}

// Authenticate takes the token after Splunk or Bearer, or as the password of Basic.
func (Kind) Authenticate(r source.Request, secrets *source.Secrets) (source.Credential, error) {
	scheme, token, _ := strings.Cut(strings.TrimSpace(r.Header.Get("Authorization")), " ")
	if _, password, ok := (&http.Request{Header: r.Header}).BasicAuth(); ok {
		token = password
	} else if scheme == "" {
		return source.Credential{}, errNoToken
	} else if !strings.EqualFold(scheme, "Splunk") && !strings.EqualFold(scheme, "Bearer") {
		return source.Credential{}, errScheme
	}
	return secrets.Token(strings.TrimSpace(token))
}

// Read implements source.Kind.
func (k Kind) Read(d *event.Delivery, maxEvents int) (events []source.Event, err error) {
	endpoint, query, _ := strings.Cut(d.Headers.Get(HeaderEndpoint), "?")
	if endpoint == "raw" {
		events, err = k.readLines(d.Body, maxEvents)
	} else {
		events, err = records.Read(d.Body, maxEvents, k)
	}
	defaults, _ := url.ParseQuery(query)
	at, _ := mapping.ReadTime(defaults.Get("time"), nil)
	for i := range events {
		if e := &events[i]; e.Unreadable == "" {
			if k.byHost && e.Sender == k.source {
				e.Sender = cmp.Or(defaults.Get("host"), e.Sender)
			}
			e.Type, e.OccurredAt = cmp.Or(e.Type, defaults.Get("sourcetype")), cmp.Or(e.OccurredAt, at)
		}
	}
	return events, err
}

// ReadRecord keeps an envelope whose event is absent or blank, which Splunk would refuse.
func (k Kind) ReadRecord(record []byte, add func(source.Event) error) error {
	e, err := k.envelopes.Read(record)
	if err != nil {
		return err
	}
	return add(e)
}

// readLines makes an event of each line that is not blank.
func (k Kind) readLines(body []byte, maxEvents int) (events []source.Event, err error) {
	text := bytes.TrimPrefix(body, []byte("\uFEFF"))
	end := len(body) - len(text)
	for line := range bytes.Lines(text) {
		start := end
		end, line = end+len(line), bytes.TrimRight(line, "\r\n")
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if len(events) == maxEvents {
			return nil, source.TooManyEvents(maxEvents)
		}
		e := k.readLine(line)
		e.Span = event.Span{Start: start, Length: len(line)}
		events = append(events, e)
	}
	return events, nil
}

func (k Kind) readLine(line []byte) source.Event {
	if jsonspan.Value(line).Kind() == '{' {
		if e, err := k.bare.Read(line); err == nil {
			return e
		}
	}
	return source.Event{Event: event.Event{Sender: k.source, Text: string(line)}}
}
