package watch

import (
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/store"
)

// Open marks s as silent, and returns the report that opens its finding.
func Open(s *store.Sender, now event.Time, threshold time.Duration) source.Report {
	s.SilentAt = now
	return source.Report{Kind: event.KindSilent, Fact: event.Silence{Since: s.LastSeenAt, Threshold: threshold}}
}

// End clears the mark, and returns the report that resolves the finding, if s
// was silent.
func End(s *store.Sender, now event.Time, by event.SilenceEnding) []source.Report {
	if s.SilentAt == 0 {
		return nil
	}
	s.SilentAt = 0
	fact := event.SilenceEnded{Since: s.LastSeenAt, Until: now, EndedBy: by}
	return []source.Report{{Kind: event.KindSilent, Fact: fact, Over: true}}
}
