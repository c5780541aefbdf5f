package writer_test

import (
	"errors"
	"net/url"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/source/corvo"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
)

func TestSenderRow(t *testing.T) {
	each(t, func(t *testing.T, tr *trailtest.Trail) {
		d := &event.Delivery{Source: "agents", Body: []byte("not JSON")}
		tr.Submit(tr.Writer.Prepare(d, []source.Event{check.UnreadableEvent(d.Body, "", errors.New("bad"))}, check.All{}))

		var before store.Sender
		for _, step := range []struct {
			via              event.Via
			token, wantToken string
			events           int
		}{
			{event.ViaImport, "", "", 2},
			{event.ViaHTTP, "old", "old", 3},
			{event.ViaHTTP, "new", "new", 3},
			{event.ViaImport, "", "new", 5},
		} {
			tr.Advance(day)
			tr.Submit(tr.Prepare(corvo.Kind{}, &event.Delivery{
				Source: "agents", Via: step.via, Headers: url.Values{event.HeaderToken: {step.token}}, Body: trailtest.Array(jobs("h", 1, step.events)...),
			}))
			senders, err := tr.Reader.Senders(t.Context())
			must(t, err)
			equal(t, "senders", len(senders), 1)
			s := senders[0]
			equal(t, "row", []any{s.SenderKey, s.Token, int(s.Events)}, []any{host, step.wantToken, step.events})
			equal(t, "first seen", s.FirstSeenAt, tr.Events("sender:h")[0].ReceivedAt)
			equal(t, "last seen moved", s.LastSeenAt != before.LastSeenAt, step.via == event.ViaHTTP)
			before = s
		}
	})
}
