package search

import (
	"context"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Warnings says which months r reaches that an answer leaves out, and then what the warnings
// of the scope and of the query do.
func (v *View) Warnings(r Request) []string {
	var dropped, archived []event.Month
	for _, m := range v.state.Removed {
		switch {
		case !m.Absent() || !reaches(r.filter(), m):
		case m.Files == nil:
			dropped = append(dropped, m.Month)
		case len(v.archived) == 0:
			archived = append(archived, m.Month)
		}
	}
	warnings := []string{}
	if len(archived) > 0 {
		warnings = append(warnings, leftOut(archived, "are in the archive; search them with `cairn serve --trino`, or bring a month back with `cairn archive restore`"))
	}
	if len(dropped) > 0 {
		warnings = append(warnings, leftOut(dropped, "were dropped by retention"))
	}
	return append(append(warnings, v.scope.Warnings(r.Query)...), r.Query.Warnings...)
}

// StoryWarnings says which months may hold more of a login than its story shows. Only its
// LOGIN record rules out those that came before.
func (v *View) StoryWarnings(l Login) []string {
	return v.Warnings(Request{Query: &query.Query{}, Clock: store.Occurred, From: l.opened})
}

// TailWarnings says which months a tail from that position passes over. It reads only the database.
func TailWarnings(state *custody.State, from int64) []string {
	var away []event.Month
	for _, m := range state.Removed {
		if m.Absent() && m.Last >= from {
			away = append(away, m.Month)
		}
	}
	if len(away) == 0 {
		return nil
	}
	return []string{leftOut(away, "have left the database; `cairn retention` says where they went")}
}

func leftOut(months []event.Month, why string) string {
	when := months[0].String()
	if n := len(months); n > 1 {
		when = fmt.Sprintf("%d months from %s to %s", n, when, months[n-1])
	}
	return fmt.Sprintf("this leaves out events that arrived in %s, which %s", when, why)
}

// SourceWarnings names each source: term of q that matches no source, in the configuration or
// in the trail. It reads the trail only for a term that the configuration does not explain.
func SourceWarnings(ctx context.Context, trail *store.Reader, configured []string, q *query.Query) []string {
	known := append([]string{event.Own}, configured...)
	if len(q.UnknownSources(known)) == 0 {
		return nil
	}
	where := "the configuration or the trail"
	senders, err := trail.Senders(ctx)
	if err != nil {
		where = "the configuration, and the trail's senders could not be read"
	}
	for _, sender := range senders {
		known = append(known, sender.Source)
	}
	slices.Sort(known)
	var warnings []string
	for _, term := range q.UnknownSources(slices.Compact(known)) {
		warnings = append(warnings, fmt.Sprintf("%s matches no source in %s; check its spelling", term, where))
	}
	return warnings
}
