// Package hec speaks the protocol of Splunk's HTTP Event Collector.
package hec

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/mapping"
	"cairn/internal/source/records"
	"cairn/internal/sys/jsonspan"
)

// Name is the kind's name in the configuration.
const Name = "hec"

// HeaderEndpoint is added to a delivery to say how its body is to be read: "event" or
// "raw", and then a query of defaults for its events.
const HeaderEndpoint = "Cairn-Endpoint"

// Kind implements source.Kind, source.RecordReader and source.Unwrapper.
type Kind struct {
	records.Usual
	source                  string
	envelopes, docker, bare *mapping.Mapper
	zone                    *time.Location
	// These say whether the configuration has fields.text and records.
	mapsText, namesRecords bool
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
	k := Kind{source: s.Name, byHost: !s.Maps("sender"), mapsText: s.Maps("text"), namesRecords: s.Records != nil}
	var err error
	if k.envelopes, err = mapping.New(s, envelope); err != nil {
		return nil, err
	}
	if k.docker, err = mapping.New(s, dockerEnvelope); err != nil {
		return nil, err
	}
	if k.zone, err = s.Zone(); err != nil {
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
		events, err = k.readRaw(d.Body, maxEvents)
	} else {
		events, err = records.Read(d.Body, maxEvents, k)
	}
	defaults, _ := url.ParseQuery(query)
	k.applyDefaults(events, defaults)
	return events, err
}

// applyDefaults gives events what they lack and the request's query has.
func (k Kind) applyDefaults(events []source.Event, defaults url.Values) {
	var at event.Time
	var badTime *source.TimeError
	if written := defaults.Get("time"); written != "" {
		at, badTime = mapping.ReadField("?time", written, k.zone)
	}
	for i := range events {
		e := &events[i]
		if e.Unreadable != "" {
			continue
		}
		if k.byHost && e.Sender == k.source {
			e.Sender = cmp.Or(defaults.Get("host"), e.Sender)
		}
		e.Type = cmp.Or(e.Type, defaults.Get("sourcetype"))
		e.OccurredAt, e.BadTime = cmp.Or(e.OccurredAt, at), cmp.Or(e.BadTime, badTime)
		if e.OccurredAt != 0 {
			e.BadTime = nil
		}
	}
}

// ReadRecord keeps an envelope whose event is absent or blank, which Splunk would refuse.
func (k Kind) ReadRecord(record []byte, add func(source.Event) error) error {
	e, err := k.envelopes.Read(record)
	if err != nil {
		return err
	}
	if w, isWrapper := k.unwrap(record, e); isWrapper {
		return w.Each(record, add)
	}
	return add(k.readDocker(record, e))
}

// Unwrap implements source.Unwrapper.
func (k Kind) Unwrap(object []byte) (source.Wrapper, bool) {
	e, err := k.envelopes.Read(object)
	if err != nil {
		return source.Wrapper{}, false
	}
	return k.unwrap(object, e)
}

// unwrap looks inside an envelope only if the source says where. The records then take from
// outer, which is the envelope, what they lack.
func (k Kind) unwrap(object []byte, outer source.Event) (source.Wrapper, bool) {
	if !k.namesRecords && (outer.OccurredAt != 0 || hasEvent(object)) {
		return source.Wrapper{}, false
	}
	w, ok := k.bare.Unwrap(object)
	read := func(element []byte) (source.Event, error) {
		e, err := w.Read(element)
		if e.Sender == k.source {
			e.Sender = outer.Sender
		}
		e.Type = cmp.Or(e.Type, outer.Type)
		if e.OccurredAt == 0 && outer.OccurredAt != 0 {
			e.OccurredAt, e.BadTime = outer.OccurredAt, nil
		}
		return e, err
	}
	return source.Wrapper{Start: w.Start, Read: read}, ok
}

func hasEvent(object []byte) (found bool) {
	_ = jsonspan.Members(object, func(name string, _ int, _ jsonspan.Value) { found = found || name == "event" })
	return found
}
