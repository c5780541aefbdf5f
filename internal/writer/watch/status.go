package watch

import (
	"cmp"
	"slices"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source/check"
	"cairn/internal/store"
)

// A Status says in a word whether a sender is being heard from.
type Status string

// The statuses.
const (
	Active   Status = "active"
	Quiet    Status = "quiet"    // past half of its threshold
	Silent   Status = "silent"   // it has a live silent finding
	Never    Status = "never"    // configured, and has not delivered
	Imported Status = "imported" // known only from imports
	Retired  Status = "retired"
	Returned Status = "returned" // has delivered since it was retired
	Closed   Status = "closed"   // its own proof says that it has ended
)

// A Sender is a sender as people see it.
type Sender struct {
	store.Sender
	Status Status `json:"status"`
	// Expected says that the configuration lists it.
	Expected bool `json:"expected"`
	// SilentAfter is nil if it is off, and Beat if there was no heartbeat.
	SilentAfter *float64 `json:"silent_after_seconds"`
	Beat        *float64 `json:"heartbeat_seconds"`
	// Standing is nil for a sender with no proofs.
	Standing *check.Standing `json:"standing"`
	// Findings is filled by AddFindings.
	Findings []Concern `json:"findings"`
}

// Senders describes the stored senders, and those that are configured but have
// never delivered. A source with neither appears as a sender with no name.
func (p *Policy) Senders(stored []store.Sender, standings map[event.SenderKey]*check.Standing, c store.UptimeClock) []Sender {
	senders := make([]Sender, 0, len(stored))
	shown, sources := map[event.SenderKey]bool{}, map[string]bool{}
	add := func(row store.Sender) {
		if !shown[row.SenderKey] {
			shown[row.SenderKey], sources[row.Source] = true, true
			senders = append(senders, p.describe(row, standings[row.SenderKey], c))
		}
	}
	for _, row := range stored {
		add(row)
	}
	for key := range p.expected {
		add(store.Sender{SenderKey: key})
	}
	for _, s := range p.sources {
		if s.Listed && !sources[s.Name] {
			add(store.Sender{SenderKey: event.SenderKey{Source: s.Name}})
		}
	}
	slices.SortFunc(senders, func(a, b Sender) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Sender.Sender, b.Sender.Sender))
	})
	return senders
}

func (p *Policy) describe(row store.Sender, standing *check.Standing, c store.UptimeClock) Sender {
	s := Sender{Sender: row, Standing: standing}
	_, s.Expected = p.expected[row.SenderKey]
	threshold := p.Threshold(&row)
	if threshold != config.Off {
		s.SilentAfter = new(threshold.Seconds())
	}
	if row.Heartbeat > 0 {
		s.Beat = new(row.Heartbeat.Seconds())
	}
	switch {
	case row.SilentAt != 0:
		s.Status = Silent
	case row.ReturnedAt != 0:
		s.Status = Returned
	case row.RetiredAt != 0:
		s.Status = Retired
	case standing != nil && standing.Closed:
		s.Status = Closed
	case row.FirstSeenAt == 0:
		s.Status = Never
	case row.LastSeenAt == 0:
		s.Status = Imported
	case c.Uptime-row.SeenUptime > threshold/2:
		s.Status = Quiet
	default:
		s.Status = Active
	}
	return s
}

// A Source is a configured source as people see it.
type Source struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// LastSeenAt is the last delivery of any of its senders.
	LastSeenAt event.Time     `json:"last_seen_at"`
	Refused    store.Refusals `json:"refused"`
}

// Sources describes the configured sources.
func (p *Policy) Sources(senders []store.Sender, refused map[string]store.Refusals) []Source {
	seen := map[string]event.Time{}
	for _, s := range senders {
		seen[s.Source] = max(seen[s.Source], s.LastSeenAt)
	}
	sources := make([]Source, len(p.sources))
	for i, s := range p.sources {
		sources[i] = Source{s.Name, s.Kind, seen[s.Name], refused[s.Name]}
	}
	return sources
}
