// Package watch holds the rules of silence: the uptime clock that it is measured
// on, each sender's threshold and status, and the count of refused credentials.
// It does no I/O. The writer applies the rules under the ledger lock.
package watch

import (
	"cmp"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/store"
)

const (
	// defaultThreshold is generous, because without a heartbeat a quiet sender and
	// a dead one look the same.
	defaultThreshold = 7 * 24 * time.Hour
	// A sender with a heartbeat is silent once it has missed missedBeats, and never
	// sooner than heartbeatFloor, which leaves time for a reboot.
	missedBeats    = 5
	heartbeatFloor = 5 * time.Minute
	// MaxHeartbeat keeps a sender from putting off its own alarm for ever.
	MaxHeartbeat = 24 * time.Hour
	// longestInterval is that between ticks, unless a threshold needs a shorter one.
	longestInterval = 15 * time.Second
	// maxGrace is the time that senders get to reconnect after Cairn's downtime.
	maxGrace = 10 * time.Minute
)

// A Policy is what one configuration says about silence.
type Policy struct {
	sources  []config.Source
	bySource map[string]time.Duration
	expected map[event.SenderKey]time.Duration
	shortest time.Duration
}

// NewPolicy returns the policy of the configured sources.
func NewPolicy(sources []config.Source) *Policy {
	p := &Policy{
		sources: sources, bySource: map[string]time.Duration{}, expected: map[event.SenderKey]time.Duration{},
		shortest: heartbeatFloor,
	}
	for _, s := range sources {
		p.bySource[s.Name] = s.SilentAfter
		p.shortest = min(p.shortest, cmp.Or(s.SilentAfter, config.Off))
		for _, sender := range s.Senders {
			p.expected[event.SenderKey{Source: s.Name, Sender: sender.Name}] = sender.SilentAfter
			p.shortest = min(p.shortest, cmp.Or(sender.SilentAfter, config.Off))
		}
	}
	return p
}

// Shortest is a time that no sender's threshold is below.
func (p *Policy) Shortest() time.Duration { return p.shortest }

// Interval is how often a serving instance ticks.
func (p *Policy) Interval() time.Duration {
	return min(max(p.shortest/4, time.Second), longestInterval)
}

// Threshold is the uptime without a delivery after which s is silent. A source
// that has left the configuration keeps the default, since that may be a mistake.
func (p *Policy) Threshold(s *store.Sender) time.Duration {
	fallback := defaultThreshold
	if s.Heartbeat > 0 {
		fallback = max(heartbeatFloor, missedBeats*s.Heartbeat)
	}
	return cmp.Or(p.expected[s.SenderKey], p.bySource[s.Source], fallback)
}

// Past reports whether s has gone unheard for its threshold.
func (p *Policy) Past(s *store.Sender, c store.UptimeClock) bool {
	return c.Uptime-s.SeenUptime >= p.Threshold(s)
}

// Due reports whether s is past its threshold, and has had its grace since
// Cairn was last down.
func (p *Policy) Due(s *store.Sender, c store.UptimeClock) bool {
	return p.Past(s, c) && c.Uptime-c.Resumed >= min(p.Threshold(s), maxGrace)
}
