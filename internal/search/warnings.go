package search

import (
	"fmt"

	"cairn/internal/custody"
	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
)

// Warnings says which months r reaches that an answer leaves out, and then what the warnings
// of the scope and of the query do.
func (v *View) Warnings(r Request) []string {
	var dropped, archived []event.Month
	for _, m := range v.state.Departed {
		switch {
		case !m.Away() || !reaches(r.filter(), m):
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
	for _, m := range state.Departed {
		if m.Away() && m.Last >= from {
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
