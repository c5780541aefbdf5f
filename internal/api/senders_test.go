package api

import (
	"strings"
	"testing"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/testkit/trailtest"
)

func TestSendersAndRetirement(t *testing.T) {
	each(t, func(t *testing.T, r rig) {
		shows := func(parts ...string) {
			t.Helper()
			for _, part := range parts {
				if text := r.text("/api/senders"); !strings.Contains(text, part) {
					t.Errorf("%s is not in %s", part, text)
				}
			}
		}
		shows(`"senders":[],"sources":[{"name":"agents","kind":"corvo","last_seen_at":null,"refused":{"count":0,"last_at":null,`)
		r.Send(trailtest.Jobs("a/b", 1, 1)...)
		shows(`"status":"active","expected":false,"silent_after_seconds":604800,"heartbeat_seconds":null,"standing":null`)

		const retire, reinstate, body = "POST /api/senders/retire", "POST /api/senders/reinstate", `{"source":"agents","sender":"a/b","note":"sold"}`
		for _, line := range []string{retire, reinstate} {
			r.call(403, "read", line, body)
			r.call(400, "admin", line, `{"source":"agents","host":"a/b"}`)
			r.call(404, "admin", line, `{"source":"\u0000","sender":"a/b"}`)
		}
		r.call(204, "admin", retire, body)
		shows(`"status":"retired"`)
		r.Send(trailtest.Jobs("a/b", 1, 1)...)
		shows(`"status":"returned"`, `"returned_at":"2`)
		r.call(204, "admin", reinstate, body)
		shows(`"status":"active"`, `"retired_at":null`)
		if got := r.Events("source:cairn target:agents/a/b actor:admin sold"); len(got) != 2 {
			t.Errorf("the admin's decisions are %+v", got)
		}

		must(t, r.Writer.Report(t.Context(), event.SenderKey{Source: "agents", Sender: "a/b"}, func(s source.State) []source.Report {
			check.Save(s, check.StandingKey, check.Standing{Summary: "proven", Closed: true})
			return nil
		}))
		shows(`"status":"closed"`, `"standing":{"summary":"proven"`)
	})
}
