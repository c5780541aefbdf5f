package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/testkit/trailtest"
	"cairn/internal/writer/watch"
)

func TestAnOutageIsExplainedAndReported(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		s.Start().Send(trailtest.Jobs("h1", 1, 2)...)
		key := strings.TrimSpace(s.Get("/api/key"))
		s.Stop()
		// As if the last tick had been an hour ago.
		tr := trailtest.Open(t, s.Location())
		tr.EditClock(func(c *store.UptimeClock) { *c = store.UptimeClock{TickedAt: event.At(time.Now().Add(-time.Hour))} })
		tr.Stop()

		s.Start().AsClient(readToken)
		Await(t, "the finding", func() bool { return strings.Contains(s.Get("/api/findings"), `"kind":"outage"`) })
		var outage watch.Outage
		must(t, json.Unmarshal([]byte(s.Run(0, "outages", "--json")), &outage))
		explain := []string{"outages", "explain", fmt.Sprint(outage.ID), "--cause", "a power cut", "--remedy", "a UPS"}
		Contains(t, s.Run(2, explain...), "admin")
		s.AsClient(adminToken).Run(0, explain...)
		Contains(t, s.Get("/metrics"), `cairn_open_findings{kind="outage"} 0`, "cairn_disk_free_bytes ")

		Contains(t, s.Run(0, "report", "--html"), "<h1>Completeness report</h1>", "<td>agents/h1</td><td>received</td>")
		Contains(t, s.Get("/api/report?format=html"), "<td>agents/h1</td>")
		Contains(t, s.Run(2, "report", "--from", "2026-02-01", "--to", "2026-01-01"), "give a later end")
		signed := s.Run(0, "report", "--json")
		s.Run(0, "verify")
		s.Stop()

		s.Write("report.json", "\ufeff"+signed)
		Contains(t, s.Run(0, "verify", "report", "report.json", "--key", key),
			"2 events arrived from 1 sender: 0 are proven", "served for 1 hour", "Explained by admin. Cause: a power cut; remedy: a UPS", "OK:")
		s.Write("report.json", strings.Replace(signed, "a power cut", "an upgrade", 1))
		if out := s.Run(1, "verify", "report", "report.json", "--key", key); strings.Contains(out, "an upgrade") {
			t.Errorf("what is not signed was shown: %s", out)
		}
		s.Run(2, "verify", "report", "absent.json", "--key", key)
	})
}
