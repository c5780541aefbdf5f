package follow

import (
	"bytes"
	"context"
	"slices"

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
// whose bytes are damaged: that one is matched, and returned, without them.
func Sift(ctx context.Context, trail *store.Reader, q *query.Query, from int64, withBytes bool) (Sifted, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	end, err := trail.End(ctx)
	if err != nil || from >= end {
		return Sifted{Next: from, CaughtUp: true}, err
	}
	s := Sifted{Next: min(end, from+stride)}
	events, err := trail.Run(ctx, store.Filter{Where: q.Narrow()}, from, s.Next)
	if err != nil {
		return s, err
	}
	if store.Full(events) {
		s.Next = events[len(events)-1].Position + 1
	}
	s.CaughtUp, s.Matches = s.Next == end, make([]search.Record, len(events))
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
	s.Matches = slices.DeleteFunc(s.Matches, func(r search.Record) bool { return !q.Match(r.Event, r.Bytes) })
	return s, err
}
