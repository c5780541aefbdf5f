package syslog

import (
	"flag"
	"fmt"
	"math"
	"net/url"
	"os"
	"reflect"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
)

// The properties see the same cases on every run, unless -rapid.seed says otherwise.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%.200s:\n got %.2000s\nwant %.2000s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

const now = "2026-01-05T10:00:30Z"

// isHost stands for a listener that has seen one host.
func isHost(word string) bool { return word == "victor" }

func record(readAt, message string) Record {
	return Record{
		ReadAt: event.ParseTime(readAt).Std(), Peer: "192.0.2.1:514", Sender: Sender([]byte(message), "192.0.2.1", "", isHost),
		Frame: Frame{[]byte(message), Whole},
	}
}

// read takes a record through a delivery, and checks that its bytes come back.
func read(t failer, r Record, zone string) source.Event {
	t.Helper()
	d := &event.Delivery{Headers: url.Values{HeaderTimeZone: {zone}}, Body: r.Append(r.Append(nil))}
	events, err := Kind{}.Read(d, math.MaxInt)
	if err != nil || len(events) != 2 {
		t.Fatalf("%q gave %d events, %v", d.Body, len(events), err)
	}
	bytes, _ := events[1].Span.In(d.Body)
	equal(t, "bytes", string(bytes), string(r.Bytes))
	equal(t, "sender", events[1].Sender, r.Sender)
	equal(t, "identity, wherever it is in a delivery", events[1].Identity, events[0].Identity)
	return events[1]
}

func moment(e source.Event) string { return e.OccurredAt.Std().Format(time.RFC3339Nano) }
