package e2e

import (
	"os"
	"testing"

	"cairn/internal/testkit/trailtest"
)

func TestSealSaysWhatItDidAndWhatItLeft(t *testing.T) {
	EachStore(t, func(t *testing.T, s *Server) {
		must(t, os.MkdirAll(s.Location().Data, 0o700))
		tr := trailtest.Open(t, s.Location())
		tr.Send(trailtest.Jobs("a", 1, 3)...)
		Contains(t, s.Run(0, "seal"), "Sealed 3 events into 1 segment.")

		tr.Send(trailtest.Jobs("a", 4, 5)...)
		tr.Send(trailtest.Jobs("a", 6, 7)...)
		tr.Tamper("update audit_event set actor = 'nobody' where position = 5")
		Contains(t, s.Run(1, "seal"), "Sealed 3 events into 2 segments.", "stay unsealed", "cairn verify")
		Contains(t, s.Run(1, "verify"), "position 5")
	})
}
