package follow

import (
	"context"
	"slices"

	"cairn/internal/query"
	"cairn/internal/search"
)

// maxPositions bounds the rows that one query passes over, so that a cursor moves on even
// through a long backlog with few matches.
const maxPositions = 100_000

// Sifted is the matches among a run of positions.
type Sifted struct {
	Matches []search.Record
	// Next is the position to go on from.
	Next int64
	// CaughtUp is set if Next was the end of the trail.
	CaughtUp bool
}

// Sift returns the next matches of q from a position. It is for a cursor that is stored, such as
// a sink's, and so may be far behind. Unlike a Listener, it lets the engine do the filtering.
// It also never stops at an event whose bytes are damaged: if the event's columns allow a match,
// it is returned without its bytes.
func Sift(ctx context.Context, trail search.Trail, q *query.Query, from int64, wantsBytes bool) (Sifted, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	end, err := trail.End(ctx)
	if err != nil || from >= end {
		return Sifted{Next: from, CaughtUp: true}, err
	}
	to, err := search.EndOfRun(ctx, trail, from, end, maxPositions)
	if err != nil {
		return Sifted{}, err
	}
	view, err := search.NewView(ctx, trail, search.Options{})
	if err != nil {
		return Sifted{}, err
	}
	found, err := search.NextRun(ctx, view, q, from, to)
	if err != nil {
		return Sifted{}, err
	}
	events, next := found.Events, found.Next
	s := Sifted{Matches: make([]search.Record, len(events)), Next: next, CaughtUp: next == end}
	for i := range events {
		s.Matches[i].Event = &events[i]
	}
	if wantsBytes || q.NeedsBytes() {
		s.Matches, err = withBytes(ctx, view, events)
		if err != nil {
			return Sifted{}, err
		}
	}
	// An event may have been redacted since it was matched.
	s.Matches = slices.DeleteFunc(s.Matches, func(r search.Record) bool { return !r.MayMatch(q) })
	return s, nil
}
