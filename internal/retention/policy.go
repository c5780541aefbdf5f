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
	// DropAfter is the period of each source that has none of its own.
	DropAfter, ArchiveAfter int
	// Sources has an entry for each configured source, with its own period or nil.
	Sources map[string]*int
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
	// Sizes says how much of some files is each source's.
	Sizes(ctx context.Context, files []custody.File) (custody.Sizes, error)
	// Tidy removes a month's files other than m.Files, provided that those are sound. It leaves a
	// file with events that the ledger lacks.
	Tidy(ctx context.Context, trail string, m custody.Month, inLedger archive.LedgerCheck) error
}

// Files returns the archive as searches and redactions read it, or nil if there is none.
func (p Policy) Files() *archive.Archive {
	files, _ := p.Archive.(*archive.Archive)
	return files
}

// RemovesNothing reports whether no event can ever be due to leave the database.
func (p Policy) RemovesNothing() bool {
	for _, own := range p.Sources {
		if own != nil && *own > 0 {
			return false
		}
	}
	return p.DropAfter == 0 && p.Archive == nil
}

// PolicyOf returns what a configuration asks for. It connects to nothing.
func PolicyOf(c *config.Config) (Policy, error) {
	p := Policy{DropAfter: c.RetentionMonths, Sources: map[string]*int{}}
	for _, s := range c.Sources {
		// The built-in source has left the configuration, like any other, once its table is gone.
		if s.Listed {
			p.Sources[s.Name] = s.RetentionMonths
		}
	}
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
