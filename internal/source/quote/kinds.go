package quote

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/source/check"
	"cairn/internal/source/unissh"
)

// A shape says where one kind of finding quotes events.
type shape struct {
	// member is the array in the evidence whose items each have a position.
	member string
	fields []field
	// detailNamesAny is set if the detail may speak of any item, and not only of the last.
	detailNamesAny bool
}

// A field is a member of an item that holds some of its event's content.
type field struct {
	name string
	// of reads the value from the event.
	of func(*event.Event, item) string
	// words returns a part of the detail as it reads without the value, and with it.
	words func(value string, it item) (plain, quoted string)
}

// quotedIn returns the field's value in an item, if that is a quote. The few UniSSH events
// that remove access are Cairn's own words, which it counts by.
func (q field) quotedIn(it item) string {
	value := it.text(q.name)
	if q.name == eventField && unissh.RemovesAccess(value) {
		return ""
	}
	return value
}

const eventField = "event"

// A rule's item names in byField the columns that its group is made from.
const groupField, byField = "group", "by"

var shapes = map[event.FindingKind]shape{
	event.KindRule: {member: "latest", fields: []field{
		{groupField, group, func(value string, _ item) (string, string) {
			return " events within ", " events with " + value + " within "
		}},
		{"actor", func(e *event.Event, _ item) string { return check.Brief(e.Actor) }, atTheEnd(", by ")},
	}},
	event.KindUnreadable: {member: "latest", fields: []field{
		{"cause", func(e *event.Event, _ item) string { return check.UnreadableCause(e) }, atTheEnd(": ")},
	}},
	event.KindMissing: {member: "latest", fields: []field{
		{"text", func(e *event.Event, _ item) string { return check.Brief(e.Text) }, atTheEnd(": ")},
	}},
	event.KindConflict: {member: "latest", fields: []field{
		{"id", func(e *event.Event, _ item) string { return check.Brief(e.ID) }, func(value string, _ item) (string, string) {
			return "latest is at positions", fmt.Sprintf("latest is id %q, at positions", value)
		}},
	}},
	event.KindRollback: {member: "entries", detailNamesAny: true, fields: []field{
		{"account", func(e *event.Event, _ item) string { return unissh.Account(e) }, func(value string, it item) (string, string) {
			seq := it.number("seq")
			return unissh.NameEntry("", seq), unissh.NameEntry(value, seq)
		}},
		{eventField, func(e *event.Event, _ item) string { return unissh.EventName(e) }, func(string, item) (string, string) { return "", "" }},
	}},
}

// atTheEnd words a value that comes last in the detail, before its full stop.
func atTheEnd(lead string) func(string, item) (string, string) {
	return func(value string, _ item) (string, string) { return ".", lead + value + "." }
}

// group returns the query that picks out the event's group.
func group(e *event.Event, it item) string {
	var by, terms []string
	_ = json.Unmarshal(it[byField], &by) // A rule with no groups has no such member.
	for _, name := range by {
		i := slices.IndexFunc(event.Columns, func(c event.Column) bool { return c.Name == name })
		if i >= 0 {
			terms = append(terms, name+":"+query.Quote(*event.Columns[i].Field(e)))
		}
	}
	return check.Brief(strings.Join(terms, " "))
}

// columnsOf undoes group, as far as the columns' names. A group that was cut short may have none.
func columnsOf(group string) []string {
	names := []string{}
	q, err := query.Parse(group)
	if err != nil {
		return names
	}
	terms, several := q.Root.(query.And)
	if !several {
		terms = query.And{q.Root}
	}
	for _, term := range terms {
		switch column := term.(type) {
		case query.Column:
			names = append(names, column.Name)
		case query.ColumnTest:
			names = append(names, column.Name)
		}
	}
	return names
}
