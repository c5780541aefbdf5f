package follow

import (
	"bytes"
	"context"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/store"
)

// stride bounds the rows that one query passes over, so that a rare match in a long
// backlog still moves a cursor.
const stride = 100_000

// Sifted is the matches among a run of positions.
type Sifted struct {
	Matches []search.Record
	// Next is where to go on from, and CaughtUp whether that was the trail's end.
	Next     int64
	CaughtUp bool
}

// Sift serves a cursor that is kept in the database, and so may be far behind. Unlike
// a Listener it leaves the filtering to the database, and never stops at an event
// whose bytes are damaged: if its columns allow a match, it is returned without them.
func Sift(ctx context.Context, trail *store.Reader, q *query.Query, from int64, withBytes bool) (Sifted, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	end, err := trail.End(ctx)
	if err != nil || from >= end {
		return Sifted{Next: from, CaughtUp: true}, err
	}
	events, next, err := trail.Run(ctx, store.Filter{Where: q.Narrow()}, from, min(end, from+stride))
	if err != nil {
		return Sifted{}, err
	}
	if q.NeedsMatch() {
		events = slices.DeleteFunc(events, func(e event.Event) bool { return !q.MayMatch(&e) })
	}
	s := Sifted{Matches: make([]search.Record, len(events)), Next: next, CaughtUp: next == end}
	for i := range events {
		s.Matches[i].Event = &events[i]
	}
	if withBytes || q.NeedsBytes() {
		err = trail.EachBytes(ctx, events, func(i int, raw []byte, _ *store.Delivery, damage error) error {
			if damage != nil {
				s.Matches[i].Omitted = "damaged"
			} else {
				s.Matches[i].Bytes = bytes.Clone(raw)
			}
			return nil
		})
	}
	s.Matches = slices.DeleteFunc(s.Matches, func(r search.Record) bool { return r.Omitted == "" && !q.Match(r.Event, r.Bytes) })
	return s, err
}
