package watch

import (
	"fmt"
	"time"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/store"
	"cairn/internal/words"
)

// An Ending is why a silent finding was resolved.
type Ending string

// The endings.
const (
	ByDelivery      Ending = "delivery"
	ByRetirement    Ending = "retirement"
	ByClosing       Ending = "closing"
	ByConfiguration Ending = "configuration"
)

var endings = map[Ending]string{
	ByDelivery:      "it delivered again",
	ByRetirement:    "it was retired",
	ByClosing:       "its chain was closed for good",
	ByConfiguration: "its silent_after was raised",
}

// silence is the evidence of a silent finding.
type silence struct {
	Since       event.Time `json:"since"`
	SilentAfter float64    `json:"silent_after_seconds,omitempty"`
	Until       event.Time `json:"until,omitempty"`
	EndedBy     Ending     `json:"ended_by,omitempty"`
}

// Open marks s as silent, and returns the report that opens its finding.
func Open(s *store.Sender, now event.Time, threshold time.Duration) source.Report {
	s.SilentAt = now
	return source.Report{
		Kind: event.KindSilent, Evidence: silence{Since: s.LastSeenAt, SilentAfter: threshold.Seconds()},
		Detail: fmt.Sprintf("Nothing has arrived since %s, which is longer than its silent_after of %s.",
			words.Time(s.LastSeenAt), words.Duration(threshold)),
	}
}

// End clears the mark, and returns the report that resolves the finding, if s
// was silent.
func End(s *store.Sender, now event.Time, by Ending) []source.Report {
	if s.SilentAt == 0 {
		return nil
	}
	s.SilentAt = 0
	return []source.Report{{
		Kind: event.KindSilent, Over: true, Evidence: silence{Since: s.LastSeenAt, Until: now, EndedBy: by},
		Detail: fmt.Sprintf("Nothing arrived for %s, from %s to %s, when %s.",
			words.Duration(max(now.Sub(s.LastSeenAt), 0)), words.Time(s.LastSeenAt), words.Time(now), endings[by]),
	}}
}
