// Package gitlab reads GitLab's stream of audit events.
package gitlab

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/mapping"
	"cairn/internal/source/records"
)

const (
	headerStreaming = "X-Gitlab-Event-Streaming-Token"
	headerType      = "X-Gitlab-Audit-Event-Type"
)

// Kind implements source.Kind and source.RecordReader.
type Kind struct {
	records.Usual
	source string
}

// New returns the kind for a configured source.
func New(s config.Source) (source.Kind, error) { return Kind{source: s.Name}, nil }

// Authenticate implements source.Kind.
func (Kind) Authenticate(r source.Request, secrets *source.Secrets) (source.Credential, error) {
	token := r.Header.Get(headerStreaming)
	if token == "" {
		return source.Credential{}, errors.New("there is no " + headerStreaming + " header; this kind takes audit event streaming, not project webhooks")
	}
	return secrets.Token(token)
}

// Headers implements source.Kind.
func (Kind) Headers(h http.Header) url.Values { return source.KeepHeaders(h, headerType) }

// Read implements source.Kind.
func (k Kind) Read(d *event.Delivery, maxEvents int) ([]source.Event, error) {
	events, err := records.Read(d.Body, maxEvents, k)
	if len(events) == 1 {
		events[0].Type = cmp.Or(events[0].Type, d.Headers.Get(headerType))
	}
	return events, err
}

// ReadRecord implements source.RecordReader.
func (k Kind) ReadRecord(record []byte, add func(source.Event) error) error {
	o, _ := records.Open(record)
	e := source.Event{Event: event.Event{
		Sender: k.source, Span: records.Whole(record), ID: o.Text("id"),
		Type:   o.Text("event_type", "event_name", "details.event_name"),
		Actor:  o.Text("author_name", "details.author_name"),
		IP:     records.Address(o.Text("ip_address", "details.ip_address")),
		Target: o.Text("target_details", "details.target_details", "entity_path", "details.entity_path"),
	}}
	if o.Text("details.failed_login") != "" || strings.Contains(e.Type, "fail") {
		e.Outcome = event.Failure
	}
	created := o.Text("created_at")
	if created != "" {
		e.OccurredAt, e.BadTime = mapping.ReadField("created_at", created, nil)
	}
	e.Text = describe(&e.Event, o)
	// Each of GitLab's audit tables counts its own ids, and some versions use the time in
	// seconds. An id that is a number in one framing is a string in the other.
	if id := o.Value("id").Exact(); id != "" {
		records.IdentifyByContent(&e, id, records.Content(record, "id"))
		e.Order = int64(event.ParseTime(created))
	}
	return add(e)
}

// describe reads like "changed access level from Guest to Owner: pat in acme/api".
func describe(e *event.Event, o *records.Object) string {
	detail := func(label, name string) string { return records.Labelled(label, o.Text("details."+name)) }
	what := cmp.Or(
		o.Text("details.custom_message"),
		records.Join(" ", o.Text("details.custom_message.action"), detail("over", "custom_message.protocol")),
		records.Join(" ",
			detail("added", "add"), detail("removed", "remove"), detail("changed", "change"), detail("as", "as"),
			detail("from", "from"), detail("to", "to"), detail("signed in with", "with"), detail("failed to sign in with", "failed_login")),
		e.Type, "audit event",
	)
	where := o.Text("entity_path", "details.entity_path")
	if where == e.Target {
		where = ""
	}
	return records.Join(": ", what, records.Join(" in ", e.Target, where))
}
