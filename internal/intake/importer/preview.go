package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/sys/terminal"
	"cairn/internal/writer"
)

// Preview is the Target that stores nothing, and prints each event's columns as they would be stored.
type Preview struct {
	Out io.Writer
	// JSON asks for a line of JSON for each event.
	JSON bool
	// These count the events that have a time, a type and an actor of their own.
	Dated, Typed, Attributed int64
}

// Put implements Target.
func (p *Preview) Put(d *event.Delivery, events []source.Event, _ source.Checker) func(context.Context) (writer.Result, error) {
	return func(context.Context) (writer.Result, error) {
		var out strings.Builder
		for i := range events {
			e := &events[i]
			e.Source = d.Source
			e.MakeSafe()
			p.count(e)
			if p.JSON {
				out.WriteString(asJSON(e))
			} else {
				out.WriteString(asTable(e))
			}
		}
		_, err := io.WriteString(p.Out, out.String())
		return writer.Result{Stored: len(events)}, err
	}
}

// Report implements Target. A preview keeps no state, so it has nothing to check.
func (*Preview) Report(context.Context, event.SenderKey, func(source.State) []source.Report) error {
	return nil
}

func (p *Preview) count(e *source.Event) {
	if e.OccurredAt != 0 {
		p.Dated++
	}
	if e.Type != "" {
		p.Typed++
	}
	if e.Actor != "" {
		p.Attributed++
	}
}

// asJSON uses the API's names. occurred_at is null for an event that would be dated by its arrival.
func asJSON(e *source.Event) string {
	members := map[string]any{"occurred_at": e.OccurredAt}
	for _, c := range event.Columns {
		members[c.Name] = *c.Field(&e.Event)
	}
	if e.BadTime != nil {
		members["undated"] = e.BadTime.Error()
	}
	line, _ := json.Marshal(members) // Strings and a time always encode.
	return string(line) + "\n"
}

// asTable gives a line to each column that is not empty, and ends with a blank one.
func asTable(e *source.Event) string {
	var table strings.Builder
	row := func(name, value string) { fmt.Fprintf(&table, "%-8s %s\n", name, terminal.Safe(value)) }
	switch {
	case e.BadTime != nil:
		row("time", "(arrival) "+e.BadTime.Error())
	case e.OccurredAt == 0:
		row("time", "(arrival)")
	default:
		row("time", e.OccurredAt.String())
	}
	for _, c := range event.Columns {
		if value := *c.Field(&e.Event); value != "" {
			row(c.Name, value)
		}
	}
	return table.String() + "\n"
}
