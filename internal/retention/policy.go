package retention

import (
	"context"

	"cairn/internal/config"
	"cairn/internal/segment/archive"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/verify"
)

// A Policy says how long months stay. Each count is of whole months after a month's end,
// and zero is for ever.
type Policy struct {
	DropAfter, ArchiveAfter int
	// Archive is nil if there is none.
	Archive Archive
	// Sinks names those that must have sent a month before it leaves.
	Sinks []string
	// TrustClock drops months by the calendar alone, without waiting for the uptime clock.
	TrustClock bool
}

// An Archive holds the files of each month, apart from those of any other trail.
type Archive interface {
	verify.Archive
	// Write stores the events at a month's positions durably, with their deliveries. A
	// file's name depends on its content, so a new file never overwrites a different one.
	Write(ctx context.Context, trail string, m custody.Month, from store.EventSource) ([]custody.File, error)
	// Tidy removes a month's files other than m.Files, provided that those are sound.
	Tidy(ctx context.Context, trail string, m custody.Month) error
}

// PolicyOf returns what a configuration asks for. It connects to nothing.
func PolicyOf(c *config.Config) (Policy, error) {
	p := Policy{DropAfter: c.RetentionMonths}
	for _, s := range c.Sinks {
		p.Sinks = append(p.Sinks, s.Name)
	}
	if c.Archive == nil {
		return p, nil
	}
	files, err := archive.New(c.Archive)
	p.Archive, p.ArchiveAfter = files, c.Archive.AfterMonths
	return p, err
}
