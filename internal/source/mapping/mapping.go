// Package mapping reads columns from JSON of no fixed shape: from the paths that a
// source's configuration gives, or else from those that are usual.
package mapping

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/jsonspan"
	"cairn/internal/source"
	"cairn/internal/source/records"
)

// A Shape is what a kind knows of its records.
type Shape struct {
	// Within is the member that holds the sender's own record, if there is an envelope.
	Within string
	// First and Last are paths from the top, to try before and after the usual ones.
	First, Last map[string][]string
}

// A Mapper is safe for concurrent use.
type Mapper struct {
	source string
	zone   *time.Location
	picker *jsonspan.Picker
	// Each of these holds, for a field, indices of what picker returns.
	common, ocsf map[string][]int
	within       int
	// trustID says that the operator has named the id, and so vouches for it.
	trustID bool
}

// New checks a source's fields.
func New(s config.Source, shape Shape) (*Mapper, error) {
	configured, err := s.Paths(fieldNames())
	zone, zoneErr := s.Zone()
	if err := errors.Join(err, zoneErr); err != nil {
		return nil, err
	}
	m := &Mapper{source: s.Name, zone: zone, within: -1}
	var paths [][]string
	add := func(prefix string, dotted []string) (indices []int) {
		for _, path := range dotted {
			for _, names := range spellings(records.Join(".", prefix, path)) {
				indices, paths = append(indices, len(paths)), append(paths, names)
			}
		}
		return indices
	}
	index := func(usual profile) map[string][]int {
		fields := map[string][]int{}
		for _, name := range append(fieldNames(), fieldUnique, fieldDetail, fieldClass) {
			fields[name] = slices.Concat(add("", shape.First[name]), add(shape.Within, usual[name]), add("", shape.Last[name]))
		}
		for name, dotted := range configured {
			fields[name] = add("", dotted)
			delete(fields, companions[name])
		}
		return fields
	}
	m.common, m.ocsf = index(common), index(ocsf)
	_, m.trustID = configured["id"]
	if shape.Within != "" {
		m.within = add("", []string{shape.Within})[0]
	}
	m.picker = jsonspan.NewPickerOfNames(paths)
	return m, nil
}

func fieldNames() []string {
	names := []string{fieldTime}
	for _, c := range event.Columns {
		if c.Name != "source" {
			names = append(names, c.Name)
		}
	}
	return names
}

// spellings returns a.b.c nested, and with b.c or a.b.c as one name, as shippers flatten it.
func spellings(path string) (all [][]string) {
	names := strings.Split(path, ".")
	for i := len(names) - 1; i >= 0; i-- {
		all = append(all, append(slices.Clone(names[:i]), strings.Join(names[i:], ".")))
	}
	return all
}

// rooms hold a place for each of some 250 paths, which is far larger than most records.
var rooms = sync.Pool{New: func() any { return new([]jsonspan.Value) }}

// A picked is one record's values.
type picked struct {
	values []jsonspan.Value
	fields map[string][]int
}

// first returns the first of a field's values that read makes something of.
func (p picked) first(field string, read func(jsonspan.Value) string) string {
	for _, i := range p.fields[field] {
		if v := p.values[i]; v != nil {
			if text := read(v); text != "" {
				return text
			}
		}
	}
	return ""
}

// Read fails only if record is not JSON. If no sender is mapped, it is the source's name.
func (m *Mapper) Read(record []byte) (source.Event, error) {
	room := rooms.Get().(*[]jsonspan.Value)
	values, err := m.picker.PickInto(*room, record)
	if err != nil {
		return source.Event{}, source.AsLimit(err)
	}
	defer func() { clear(values); *room = values; rooms.Put(room) }()
	p, outcome := picked{values, m.common}, Outcome
	if p.first(fieldClass, text) != "" {
		p.fields, outcome = m.ocsf, func(s string) string { return cmp.Or(ocsfStatuses[s], Outcome(s)) }
	}
	var e source.Event
	for _, c := range event.Columns {
		*c.Field(&e.Event) = p.first(c.Name, text)
	}
	e.Span, e.Sender = records.Whole(record), cmp.Or(e.Sender, m.source)
	e.Outcome = p.first("outcome", func(v jsonspan.Value) string { return outcome(v.Text()) })
	m.date(&e, p)

	own := jsonspan.Value(record)
	if m.within >= 0 && values[m.within] != nil {
		own = values[m.within]
	}
	m.identify(&e, p, own)
	e.Text = strings.TrimRight(e.Text, "\r\n")
	if detail := p.first(fieldDetail, text); detail != "" {
		e.Text = records.Join(": ", cmp.Or(strings.TrimSuffix(e.Text, "."), e.Type), detail)
	} else if e.Text == "" {
		e.Text = describe(&e.Event, own)
	}
	return e, nil
}

// date notes why no time could be read, if there was one to read.
func (m *Mapper) date(e *source.Event, p picked) {
	for _, i := range p.fields[fieldTime] {
		if written := p.values[i].Text(); written != "" {
			t, err := ReadTime(written, m.zone)
			if err == nil {
				e.OccurredAt, e.BadTime = t, nil
				return
			}
			e.BadTime = cmp.Or(e.BadTime, err)
		}
	}
}

// identify gives no identity for a field that is merely called id. That may name a user
// or a request, and two equal records would then both be real.
func (m *Mapper) identify(e *source.Event, p picked, own jsonspan.Value) {
	if unique := p.first(fieldUnique, jsonspan.Value.Exact); unique != "" {
		e.ID = p.first(fieldUnique, text)
		records.IdentifyByContent(e, unique, records.Content(own))
	} else if id := p.first("id", jsonspan.Value.Exact); id != "" && m.trustID {
		e.Identity, e.Content = "i"+id, records.Content(own)
	}
}

// maxDescription bounds a text that only repeats the bytes.
const maxDescription = 1000

// describe words a record that has no message.
func describe(e *event.Event, own jsonspan.Value) string {
	switch {
	case e.Type != "" && e.Target != "":
		return e.Type + " " + e.Target
	case own.Kind() == '"':
		return own.Text()
	}
	return event.Shorten(event.Clean(string(own.AppendCompact(nil))), maxDescription)
}

// text joins the elements of an array, such as a command's arguments.
func text(v jsonspan.Value) string {
	if v.Kind() != '[' {
		return v.Text()
	}
	var words []string
	for element := range v.Elements() {
		words = append(words, element.Text())
	}
	return records.Join(" ", words...)
}
