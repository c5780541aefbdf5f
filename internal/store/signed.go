package store

import (
	"context"
	"database/sql"
	"math"

	"cairn/internal/event"
	"cairn/internal/ledger"
)

// A Range is the positions from First to Last.
type Range struct{ First, Last int64 }

// coverage is which positions the stored checkpoints claim. Their signatures are for the
// writer and verify to check.
type coverage struct {
	// start is the first position that is covered, and end the position after the last.
	start, end int64
	// holes are the runs of positions between epochs. They may hold no rows.
	holes []Range
	// outside are the runs before the first epoch and after the last, if they hold rows.
	outside []Range
}

// coverage reads the checkpoints and the lowest and highest row at one instant, so that a
// commit in between cannot make its own rows look unsigned.
func (s session) coverage(ctx context.Context) (c coverage, err error) {
	var start, lowest, highest sql.NullInt64
	var note sql.NullString
	// unreadable means that the last checkpoint cannot be read. Its rows stay in view, since
	// hiding them would be the worse answer, and the next commit records a break.
	unreadable := true
	c.start = math.MaxInt64
	err = s.each(ctx, `
		select e.first_position, e.checkpoint, (select min(position) from audit_event), (select max(position) from audit_event)
		from (select 1) as always left join epoch e on true order by 1`, nil, []any{&start, &note, &lowest, &highest}, func() error {
		if !unreadable && c.end < start.Int64 {
			c.holes = append(c.holes, Range{c.end, start.Int64 - 1})
		}
		checkpoint, err := ledger.ParseCheckpoint(note.String)
		unreadable = err != nil
		c.start = min(c.start, start.Int64)
		c.end = max(c.end, checkpoint.End())
		return nil
	})
	if lowest.Valid {
		c.start = min(c.start, lowest.Int64)
	}
	c.start = max(c.start, 0)
	if lowest.Int64 < 0 {
		c.outside = append(c.outside, Range{math.MinInt64, -1})
	}
	switch {
	case !highest.Valid || highest.Int64 < c.end:
		// No row lies beyond the last checkpoint.
	case unreadable:
		c.end = min(highest.Int64, ledger.MaxPosition) + 1
	default:
		c.outside = append(c.outside, Range{c.end, highest.Int64})
	}
	return c, err
}

// End returns the position after the last that a checkpoint covers.
func (r *Reader) End(ctx context.Context) (int64, error) {
	c, err := r.coverage(ctx)
	return c.end, err
}

// Unsigned returns the runs of positions that hold rows which no checkpoint covers. No
// search returns or counts those rows.
func (r *Reader) Unsigned(ctx context.Context) ([]Range, error) {
	c, err := r.coverage(ctx)
	if err != nil {
		return nil, err
	}
	unsigned := c.outside
	for _, hole := range c.holes {
		var occupied bool
		err := r.one(ctx, "select exists (select 1 from audit_event where position between ? and ?)", []any{hole.First, hole.Last}, &occupied)
		if err != nil {
			return nil, err
		}
		if occupied {
			unsigned = append(unsigned, hole)
		}
	}
	return unsigned, nil
}

// Signed returns the positions that the stored checkpoints cover.
func (r *Reader) Signed(ctx context.Context) (event.Ranges, error) {
	c, err := r.coverage(ctx)
	signed := event.Between(c.start, c.end-1)
	for _, hole := range c.holes {
		signed = signed.Minus(event.Between(hole.First, hole.Last))
	}
	return signed, err
}

// EachOrphanDelivery visits the position of each delivery that no event starts. Like WalkRows,
// it goes a window at a time.
func (r *Reader) EachOrphanDelivery(ctx context.Context, visit func(position int64)) error {
	const window = 64 * RowWindow
	for from := int64(math.MinInt64); ; {
		var next sql.NullInt64
		err := r.one(ctx, "select min(position) from delivery where position >= ?", []any{from}, &next)
		if err != nil || !next.Valid {
			return err
		}
		last := addCapped(next.Int64, window)
		var position int64
		err = r.each(ctx, `
			select position from delivery d where position between ? and ? and not exists
				(select 1 from audit_event e where e.position = d.position and e.delivery = d.position and e.month = d.month)
			order by position`, []any{next.Int64, last}, []any{&position}, func() error { visit(position); return nil })
		if err != nil || last == math.MaxInt64 {
			return err
		}
		from = last + 1
	}
}
