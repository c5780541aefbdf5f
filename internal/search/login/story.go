package login

import (
	"context"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/sys/jsonspan"
)

// A Step is an event of a login, with its place in the process tree. Records
// that a program wrote, such as sudo's, have no PPID.
type Step struct {
	event.Event
	PID  string
	PPID string
}

var processIDs = jsonspan.NewPicker("event.process.pid", "event.process.ppid")

// Story returns a page of a login's events, oldest first, as search.Page does for a search.
func Story(ctx context.Context, view *search.View, l Login, after *search.Cursor, limit int) ([]Step, *search.Cursor, error) {
	r := search.Request{Query: &query.Query{Root: l.withSameNumber()}, Clock: event.Occurred, From: &l.From, To: justAfter(l.To)}
	events, next, err := search.FillPage(limit, func(want int, visit func(*event.Event) error) error {
		return search.Oldest(ctx, view, r, after, want, visit)
	})
	if err != nil {
		return nil, nil, err
	}
	steps := make([]Step, len(events))
	err = search.VisitBytes(ctx, view, events, func(i int, bytes []byte) {
		steps[i].Event = events[i]
		// Not every kind's bytes are JSON.
		if ids, err := processIDs.Pick(bytes); err == nil {
			steps[i].PID = event.Bound(ids[0].Text())
			steps[i].PPID = event.Bound(ids[1].Text())
		}
	})
	return steps, next, err
}
