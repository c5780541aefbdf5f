// Package kubernetes reads an API server's audit events, from its webhook or its log.
package kubernetes

import (
	"cmp"
	"errors"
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

// Kind implements source.Kind, source.RecordReader and source.Unwrapper.
type Kind struct {
	records.Usual
	source string
}

// New returns the kind for a configured source.
func New(s config.Source) (source.Kind, error) { return Kind{source: s.Name}, nil }

// Authenticate implements source.Kind.
func (Kind) Authenticate(r source.Request, secrets *source.Secrets) (source.Credential, error) {
	if r.Header.Get("Authorization") == "" {
		return source.Credential{}, errors.New("no token; the API server sends the one in its kubeconfig only to an https URL")
	}
	return secrets.Bearer(r.Header)
}

// Read implements source.Kind.
func (k Kind) Read(d *event.Delivery, maxEvents int) ([]source.Event, error) {
	return records.Read(d.Body, maxEvents, k)
}

const (
	fID = iota
	fStage
	fVerb
	fURI
	fUser
	fImpersonated
	fImpersonatedGroups
	fIPs
	fResource
	fSubresource
	fNamespace
	fName
	fCode
	fReason
	fTime
	fReceived
	fOldTime
)

var picker = jsonspan.NewPicker([]string{
	fID:                 "auditID",
	fStage:              "stage",
	fVerb:               "verb",
	fURI:                "requestURI",
	fUser:               "user.username",
	fImpersonated:       "impersonatedUser.username",
	fImpersonatedGroups: "impersonatedUser.groups",
	fIPs:                "sourceIPs",
	fResource:           "objectRef.resource",
	fSubresource:        "objectRef.subresource",
	fNamespace:          "objectRef.namespace",
	fName:               "objectRef.name",
	fCode:               "responseStatus.code",
	fReason:             "responseStatus.reason",
	fTime:               "stageTimestamp",
	fReceived:           "requestReceivedTimestamp",
	fOldTime:            "timestamp",
}...)

// ReadRecord reads an EventList, or one Event.
func (k Kind) ReadRecord(record []byte, add func(source.Event) error) error {
	var items jsonspan.Value
	var offset int
	_ = jsonspan.Members(record, func(name string, start int, v jsonspan.Value) {
		if name == "items" {
			items, offset = v, start
		}
	})
	switch items.Kind() {
	case 'n':
		return nil
	case '[':
	default:
		return add(k.read(record, 0))
	}
	for scanner := jsonspan.Scan(items); ; {
		item, end := scanner.Next()
		if end != nil {
			return nil //nolint:nilerr // the only error is io.EOF
		}
		if err := add(k.read(item.Value, offset+item.Start)); err != nil {
			return err
		}
	}
}

// Unwrap implements source.Unwrapper.
func (k Kind) Unwrap(object []byte) (source.Wrapper, bool) {
	start, ok := jsonspan.ArrayAt(object, []string{"items"})
	read := func(element []byte) (source.Event, error) { return k.read(element, 0), nil }
	return source.Wrapper{Start: start, Read: read, OwnList: true}, ok
}

// read takes valid JSON.
func (k Kind) read(item []byte, start int) source.Event {
	v, _ := picker.Pick(item)
	resource := records.Join("/", v[fResource].Text(), v[fSubresource].Text())
	path, query, _ := strings.Cut(v[fURI].Text(), "?")
	e := source.Event{Event: event.Event{
		Sender: k.source, Span: event.Span{Start: start, Length: len(item)},
		ID: v[fID].Text(), Type: records.Join(".", resource, v[fVerb].Text()), Actor: v[fUser].Text(), Target: path,
		Outcome: mapping.Outcome(v[fCode].Text()),
		// As with sudo, the actor is who signed in, and the uid is whose rights were used.
		UID: v[fImpersonated].Text(),
	}}
	date(&e, v)
	if resource != "" {
		e.Target = objectName(v)
	}
	// All but the last come from headers, which the caller writes.
	for ip := range v[fIPs].Elements() {
		e.IP = records.Address(ip.Text())
	}
	e.Text = cmp.Or(describe(&e.Event, v, resource, query), "audit event")
	// A caller may choose its auditID, so the id alone would let it hide a request or
	// raise a conflict. Only the log has kind and apiVersion in each event.
	if id := v[fID].Exact(); id != "" {
		records.IdentifyByContent(&e, id, records.Content(item, "kind", "apiVersion"))
		e.Order = int64(event.ParseTime(v[fTime].Text()))
	}
	return e
}

// times lists the fields that date an event, best first.
var times = []struct {
	index int
	name  string
}{{fTime, "stageTimestamp"}, {fReceived, "requestReceivedTimestamp"}, {fOldTime, "timestamp"}}

func date(e *source.Event, v []jsonspan.Value) {
	for _, field := range times {
		written := v[field.index].Text()
		if written == "" {
			continue
		}
		at, fault := mapping.ReadField(field.name, written, time.UTC)
		if fault == nil {
			e.OccurredAt, e.BadTime = at, nil
			return
		}
		e.BadTime = cmp.Or(e.BadTime, fault)
	}
}

// impersonatedGroups leaves out the group that the API server adds for everyone.
func impersonatedGroups(v []jsonspan.Value) string {
	var groups []string
	for group := range v[fImpersonatedGroups].Elements() {
		if name := group.Text(); name != "system:authenticated" {
			groups = append(groups, name)
		}
	}
	return records.Join(", ", groups...)
}

func objectName(v []jsonspan.Value) string {
	namespace, name := v[fNamespace].Text(), v[fName].Text()
	if v[fResource].Text() == "namespaces" {
		return cmp.Or(name, namespace)
	}
	return records.Join("/", namespace, name)
}

// The stages that are not the end of a request.
var stages = map[string]string{"RequestReceived": "(received)", "ResponseStarted": "(started)", "Panic": "(panic)"}

// describe reads like "create pods/exec prod/web-0 -- sh -c id (as pat): 403 Forbidden".
func describe(e *event.Event, v []jsonspan.Value, resource, query string) string {
	words := []string{v[fVerb].Text(), resource, e.Target}
	if v[fName].Text() == "" && v[fNamespace].Text() != "" {
		words[2] = "in " + e.Target
	}
	if v[fSubresource].Text() == "exec" {
		parameters, _ := url.ParseQuery(query)
		words = append(words, records.Labelled("--", strings.Join(parameters["command"], " ")))
	}
	if as := v[fImpersonated].Text(); as != "" {
		words = append(words, "(as "+as+")")
	}
	if groups := impersonatedGroups(v); groups != "" {
		words = append(words, "(with groups "+groups+")")
	}
	text := records.Join(" ", append(words, stages[v[fStage].Text()])...)
	if e.Outcome == event.Failure {
		text += ": " + records.Join(" ", v[fCode].Text(), v[fReason].Text())
	}
	return text
}
