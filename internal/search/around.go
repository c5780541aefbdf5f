package search

import (
	"context"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query"
)

// FromSender selects every event of one sender.
func FromSender(key event.SenderKey) query.And {
	return query.And{
		query.Column{Name: "sender", Pattern: query.Pattern{key.Sender}},
		query.Column{Name: "source", Pattern: query.Pattern{key.Source}},
	}
}

// SenderOf returns the request for all events of e's sender.
func SenderOf(e *event.Event) Request {
	return Request{Clock: event.Occurred, Query: &query.Query{Root: FromSender(e.SenderKey())}}
}

// Around returns e among so many of its sender's events on each side, oldest first. keep says what
// to hold of each.
func Around[T any](ctx context.Context, v *View, e *event.Event, before, after int, keep func(event.Event) T) (events []T, err error) {
	add := func(e *event.Event) error {
		events = append(events, keep(*e))
		return nil
	}
	sameSender := SenderOf(e)
	if err := Newest(ctx, v, sameSender, CursorAt(e), before, add); err != nil {
		return nil, err
	}
	slices.Reverse(events)
	events = append(events, keep(*e))
	err = Oldest(ctx, v, sameSender, CursorAt(e), after, add)
	return events, err
}

// MatchesAt returns those of the positions whose events r selects.
func MatchesAt(ctx context.Context, v *View, r Request, positions []int64) (map[int64]bool, error) {
	positions = v.readable(positions)
	matching := map[int64]bool{}
	earliest, latest := r.boundsOr(event.MinTime, event.MaxTime)
	for some := range slices.Chunk(positions, 256) {
		var events []event.Event
		err := v.eachAt(ctx, some, func(e *event.Event) error {
			if at := r.Clock.Of(e); earliest <= at && at <= latest && r.Query.MayMatch(e) {
				events = append(events, *e)
			}
			return nil
		})
		if err == nil {
			err = v.eachSoundContent(ctx, events, func(i int, c query.Content) { matching[events[i].Position] = r.Query.MatchContent(&events[i], c) })
		}
		if err != nil {
			return nil, err
		}
	}
	return matching, nil
}
