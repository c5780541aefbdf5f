package quote

import (
	"encoding/json"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/source/check"
	"cairn/internal/source/unissh"
	"cairn/internal/words"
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
	// wording returns the part of the detail that changes when the value is put in.
	wording func(value string, it item) words.Quote
}

// quotedIn returns the field's value in an item, if that is a quote. The name of a UniSSH
// event that removes access is no quote: it is from Cairn's own list, and the finding counts by it.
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
		{
			name:    groupField,
			of:      group,
			wording: func(value string, _ item) words.Quote { return words.QuoteGroup(value) },
		},
		{
			name:    "actor",
			of:      func(e *event.Event, _ item) string { return check.Brief(e.Actor) },
			wording: func(value string, _ item) words.Quote { return words.QuoteActor(value) },
		},
	}},
	event.KindUnreadable: {member: "latest", fields: []field{{
		name:    "cause",
		of:      func(e *event.Event, _ item) string { return check.UnreadableCause(e) },
		wording: func(value string, _ item) words.Quote { return words.QuoteCause(value) },
	}}},
	event.KindMissing: {member: "latest", fields: []field{{
		name:    "text",
		of:      func(e *event.Event, _ item) string { return check.Brief(e.Text) },
		wording: func(value string, _ item) words.Quote { return words.QuoteCause(value) },
	}}},
	event.KindConflict: {member: "latest", fields: []field{{
		name:    "id",
		of:      func(e *event.Event, _ item) string { return check.Brief(e.ID) },
		wording: func(value string, _ item) words.Quote { return words.QuoteID(value) },
	}}},
	event.KindRollback: {member: "entries", detailNamesAny: true, fields: []field{
		{
			name:    "account",
			of:      func(e *event.Event, _ item) string { return unissh.Account(e) },
			wording: func(value string, it item) words.Quote { return words.QuoteAccount(value, it.number("seq")) },
		},
		{
			name: eventField,
			of:   func(e *event.Event, _ item) string { return unissh.EventName(e) },
			// The detail names only events that remove access, and those are not quotes.
			wording: func(string, item) words.Quote { return words.Quote{} },
		},
	}},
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
