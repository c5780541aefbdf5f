// Package unissh reads a UniSSH server's audit log, from its webhook or its
// export, and follows the log's hash chain.
package unissh

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/sys/jsonspan"
)

const (
	signatureHeader = "X-UniSSH-Signature"
	deliveryHeader  = "X-UniSSH-Delivery"
)

// Kind implements source.Kind.
type Kind struct{}

// SignsBody implements source.Kind.
func (Kind) SignsBody() bool { return true }

// Authenticate implements source.Kind.
func (Kind) Authenticate(r source.Request, secrets *source.Secrets) (source.Credential, error) {
	return secrets.Signed(r, signatureHeader)
}

// Headers implements source.Kind.
func (Kind) Headers(h http.Header) url.Values {
	return source.KeepHeaders(h, signatureHeader, deliveryHeader)
}

// Reply implements source.Kind.
func (Kind) Reply(o source.Outcome) (int, []byte) { return source.Reply(o) }

// Checker implements source.Kind.
func (Kind) Checker() source.Checker { return Checker{} }

// Read implements source.Kind.
func (Kind) Read(d *event.Delivery, maxEvents int) (events []source.Event, err error) {
	var instance string
	var entries jsonspan.Value
	var offset int
	err = jsonspan.Members(d.Body, func(name string, start int, v jsonspan.Value) {
		switch name {
		case "instance":
			instance = v.Text()
		case "entries":
			entries, offset = v, start
		}
	})
	if err != nil {
		return nil, source.AsLimit(err)
	}
	if entries.Kind() != '[' {
		return nil, errors.New(`the body has no array named "entries"`)
	}
	err = entryPicker.Each(entries, func(start, end int, v []jsonspan.Value) error {
		if len(events) == maxEvents {
			return source.TooManyEvents(maxEvents)
		}
		e, err := readEntry(instance, v)
		if err != nil {
			e = check.UnreadableEvent(entries[start:end], instance, err)
		}
		e.Span = event.Span{Start: offset + start, Length: end - start}
		events = append(events, e)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("in entries: %w", err)
	}
	return events, nil
}

// ReadLine reads one line of an export, which does not name its instance.
func ReadLine(instance string, line []byte) (source.Event, error) {
	v, err := entryPicker.Pick(line)
	if err != nil {
		return source.Event{}, err
	}
	return readEntry(instance, v)
}
