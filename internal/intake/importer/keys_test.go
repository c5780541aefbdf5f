package importer_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/intake/importer"
	"cairn/internal/source"
	"cairn/internal/source/kinds"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer"
)

// A recorder is a Target that keeps events, and their bytes.
type recorder struct {
	importer.Offline
	events []source.Event
	bytes  []string
}

func (r *recorder) Put(d *event.Delivery, events []source.Event, _ source.Checker) func(context.Context) (writer.Result, error) {
	for _, e := range events {
		r.events, r.bytes = append(r.events, e), append(r.bytes, string(d.Body[e.Span.Start:e.Span.End()]))
	}
	return func(context.Context) (writer.Result, error) { return writer.Result{}, nil }
}

// record imports content, and returns what would be stored and what was skipped.
func record(t *testing.T, s config.Source, limit int64, content string) (r *recorder, skipped []string) {
	t.Chdir(t.TempDir())
	trailtest.Must(t, os.WriteFile("f", []byte(content), 0o600))
	kind, err := kinds.For(s)
	trailtest.Must(t, err)
	r = &recorder{}
	options := importer.Options{Target: r, Checker: kind.Checker(), MaxRecord: limit, Skipped: func(why string) { skipped = append(skipped, why) }}
	_, err = importer.Run(t.Context(), options, func(im *importer.Import) error {
		return im.JSON(kind.(source.RecordReader), []string{"f"}, func(string, *source.TimeError) {})
	})
	trailtest.Must(t, err)
	return r, skipped
}

// keyParts hashes all that an event's dedupe key and sum are derived from.
func keyParts(e source.Event) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q %q %d %x", e.Sender, e.Identity, e.Order, e.Content)))
}

// The wanted values are those that format 1 gave to the last event of each file.
func TestWhatFormat1StoredIsStillADuplicate(t *testing.T) {
	fields := map[string]any{"id": "items.id", "sender": "items.host"}
	for _, c := range []struct {
		kind          string
		fields        map[string]any
		content, want string
	}{
		{"json", nil, `{"eventID":"e1","uuid":"u1","eventName":"x","ip":"::ffff:192.0.2.7"}`, "0f29a3daac7e"},
		{"json", nil, `{"n":1} {"Records":[{"action":"a"},{"action":"b"}]} {"Records":[]} {"n":1}`, "57fe270163b9"},
		{"json", nil, `{"_document_id":"d1","user":"pat","items":[{"action":"a"}]}`, "71bf12163571"},
		{"json", nil, `{"__cursor":"lower case"} {"class_uid":3001,"metadata":[{"uid":"m1"}]}`, "b3d2bb67ba95"},
		{"json", nil, `{"class_uid":3001,"metadata":{"uid":"m1"}}`, "6996be21e650"},
		{"json", fields, `{"action":"a","items":[{"id":1,"host":"h1"}]}`, "e5fbb395c18a"},
		{"json", map[string]any{"id": "id"}, `{"id":"batch","items":[{"id":1,"action":"a"}]}`, "4a240628bac8"},
		{"json", map[string]any{"sender": "_HOSTNAME"}, `{"__CURSOR":"s=1","_HOSTNAME":[104,49],"MESSAGE":[104]}`, "1afe9586575b"},
		{"hec", nil, `{"host":"192.0.2.7:80","event":{"line":{"_document_id":"d1"},"source":"stdout"}}`, "c590ef8a3e11"},
		{"hec", map[string]any{"id": "event.line.id"}, `{"event":{"line":{"id":1},"source":"stdout"}}`, "9b50249edcd6"},
		{"hec", map[string]any{"id": "event.line.id", "sender": "event.line.id"}, `{"event":{"line":"{\"id\":1}","source":"stdout"}}`, "c4ba3e10c1ca"},
		{"kubernetes", nil, `{"items":[{"verb":"get"}]} {"items":[]} {"items":null} {"verb":"get"}`, "1bde6df98660"},
		{"kubernetes", nil, `{"auditID":"a1","stageTimestamp":"2026-01-05 10:00:00"}`, "e86bd274430d"},
		{"gitlab", nil, `{"id":1,"created_at":"Mon, 05 Jan 2026 10:00:00 GMT"}`, "df23d786b910"},
	} {
		r, _ := record(t, config.Source{Name: "app", Kind: c.kind, Mapping: config.Mapping{Fields: c.fields}}, 1<<20, c.content)
		if got := keyParts(r.events[len(r.events)-1]); got != c.want {
			t.Errorf("%s: got %s, want %s", c.content, got, c.want)
		}
	}
}
