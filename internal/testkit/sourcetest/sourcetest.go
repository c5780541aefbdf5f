// Package sourcetest tries a kind with no trail behind it. Only tests import it.
package sourcetest

import (
	"bytes"
	"net/url"
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
)

// Name is the source that every delivery is for.
const Name = "src"

// Delivery takes the names and values of headers, in turn.
func Delivery(body string, headers ...string) *event.Delivery {
	d := &event.Delivery{Source: Name, Via: event.ViaHTTP, Headers: url.Values{}, Body: []byte(body)}
	for i := 0; i+1 < len(headers); i += 2 {
		d.Headers.Set(headers[i], headers[i+1])
	}
	return d
}

// One reads a body that must hold one event.
func One(t testing.TB, kind source.Kind, body string, headers ...string) source.Event {
	t.Helper()
	events, err := kind.Read(Delivery(body, headers...), 100)
	if err != nil || len(events) != 1 {
		t.Fatalf("%s: got %d events and the error %v", body, len(events), err)
	}
	return events[0]
}

// Want compares the columns that are not empty, as "type=login|text=…". It leaves out a
// sender that is the source.
func Want(t testing.TB, e source.Event, want string) {
	t.Helper()
	var row []string
	for _, c := range event.Columns {
		if value := *c.Field(&e.Event); value != "" && (c.Name != "sender" || value != Name) {
			row = append(row, c.Name+"="+value)
		}
	}
	if e.OccurredAt != 0 {
		row = append(row, "at="+e.OccurredAt.String())
	}
	if got := strings.Join(row, "|"); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

// Novelty is what the writer would make of b after a. Where a kind leaves Content
// nil, the test must know whether the bytes differ.
func Novelty(a, b source.Event) source.Novelty {
	switch {
	case a.Identity == "" || a.Identity != b.Identity || a.Sender != b.Sender || a.Order != b.Order:
		return source.New
	case bytes.Equal(a.Content, b.Content):
		return source.Duplicate
	}
	return source.Differing
}

// Fuzz checks what the writer relies on: spans that lie in the body, in order, and a
// sender for each event that could be read.
func Fuzz(f *testing.F, kind source.Kind, seeds []string, headers ...string) {
	for _, seed := range append(seeds, "", "null", `[1,"a",[{}],null]`, "{\"a\":\n{}\nx", `{"items":[[],7]}`) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		events, _ := kind.Read(Delivery(body, headers...), 100)
		end := 0
		for _, e := range events {
			if e.Span.Start < end || e.Span.Length < 1 || e.Span.End() > len(body) || e.Unreadable == "" && e.Sender == "" {
				t.Fatalf("got %+v", e)
			}
			end = e.Span.End()
		}
	})
}
