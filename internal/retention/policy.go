package retention

import (
	"context"

	"cairn/internal/archive"
	"cairn/internal/config"
	"cairn/internal/store"
	"cairn/internal/trail"
)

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

// With calls use with a Keeper of the trail at l.
func With(ctx context.Context, l trail.Location, p Policy, use func(Keeper) error) error {
	return l.WithOwner(ctx, func(w *trail.Writer, reader *store.Reader) error {
		return use(Keeper{Policy: p, Writer: w, Trail: reader, JSONB: l.JSONB})
	})
}
