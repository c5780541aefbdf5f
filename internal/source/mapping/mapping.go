// Package mapping reads columns from JSON of no fixed shape: from the paths that a
// source's configuration gives, or else from those that are usual.
package mapping

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/source/records"
	"cairn/internal/sys/jsonspan"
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
	source   string
	zone     *time.Location
	outcomes map[string]string
	picker   *jsonspan.Picker
	// readings has one for each dialect, in order.
	readings []reading
	// within is the index of Shape.Within in what picker returns, or -1.
	within int
	// trustID says that the operator has named the id, and so vouches for it.
	trustID  bool
	wrappers wrappers
}

// A reading is a dialect, joined with a kind's shape and a source's configuration.
type reading struct {
	dialect
	markPaths [][]path
	paths     map[string][]path
	utcPaths  []string
}

// identifying lists the fields that dedupe keys are derived from. They are read in one way
// for ever: in the case as written, and never through an array.
var identifying = []string{"sender", "id", fieldUnique}

// New checks a source's fields.
func New(s config.Source, shape Shape) (*Mapper, error) {
	configured, pathsErr := s.Paths(fieldNames())
	zone, zoneErr := s.Zone()
	words, wordsErr := s.OutcomeWords(outcomeWord)
	wrappers, wrappersErr := wrappersOf(s)
	if err := errors.Join(pathsErr, zoneErr, wordsErr, wrappersErr); err != nil {
		return nil, err
	}
	m := &Mapper{source: s.Name, zone: zone, outcomes: words, within: -1, wrappers: wrappers}
	table := &pathTable{indices: map[string]int{}, known: map[string]path{}}
	for _, d := range dialects {
		m.readings = append(m.readings, newReading(table, d, shape, configured))
	}
	_, m.trustID = configured["id"]
	if shape.Within != "" {
		m.within = table.index(strings.Split(shape.Within, "."))
	}
	m.picker = jsonspan.NewPickerOfNames(table.names)
	return m, nil
}

func newReading(table *pathTable, d dialect, shape Shape, configured map[string][]string) reading {
	r := reading{dialect: d, paths: map[string][]path{}}
	for _, group := range d.marks {
		r.markPaths = append(r.markPaths, withoutForks(table.paths(shape.Within, withLowerCase(group))))
	}
	for _, name := range withLowerCase(d.utc) {
		r.utcPaths = append(r.utcPaths, records.Join(".", shape.Within, name))
	}
	for _, field := range slices.AppendSeq(fieldNames(), maps.Values(companions)) {
		usual := d.fields[field]
		if !slices.Contains(identifying, field) {
			usual = withLowerCase(usual)
		}
		r.paths[field] = slices.Concat(table.paths("", shape.First[field]), table.paths(shape.Within, usual), table.paths("", shape.Last[field]))
	}
	for field, names := range configured {
		r.paths[field] = table.paths("", names)
		for i := range names {
			r.paths[field][i].configured = true
		}
		delete(r.paths, companions[field])
	}
	for _, field := range identifying {
		r.paths[field] = withoutForks(r.paths[field])
	}
	return r
}

func withoutForks(paths []path) []path {
	for i := range paths {
		paths[i].forks = nil
	}
	return paths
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

// rooms hold a place for each of some 500 paths, which is far larger than most records.
var rooms = sync.Pool{New: func() any { return new([]jsonspan.Value) }}

// Read fails only if record is not JSON. If no sender is mapped, it is the source's name.
func (m *Mapper) Read(record []byte) (source.Event, error) {
	e, _, err := m.read(record)
	return e, err
}

// read also reports whether the record has a time, a type or an actor.
func (m *Mapper) read(record []byte) (e source.Event, isEvent bool, err error) {
	room := rooms.Get().(*[]jsonspan.Value)
	values, err := m.picker.PickInto(*room, record)
	if err != nil {
		return source.Event{}, false, source.AsLimit(err)
	}
	defer func() { clear(values); *room = values; rooms.Put(room) }()
	p := picked{values, m.recognise(values)}
	for _, c := range event.Columns {
		*c.Field(&e.Event) = m.column(p, c.Name)
	}
	e.Span, e.Sender = records.Whole(record), cmp.Or(e.Sender, m.source)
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
	return e, e.OccurredAt != 0 || e.BadTime != nil || e.Type != "" || e.Actor != "", nil
}

// recognise always finds a reading, since the last dialect has no marks.
func (m *Mapper) recognise(values []jsonspan.Value) *reading {
	i := 0
	for !m.readings[i].fits(values) {
		i++
	}
	return &m.readings[i]
}

func (r *reading) fits(values []jsonspan.Value) bool {
	var marks []string
	for _, group := range r.markPaths {
		mark := firstOf(group, values, text)
		if mark == "" {
			return false
		}
		marks = append(marks, mark)
	}
	return r.test == nil || r.test(marks)
}

func (m *Mapper) column(p picked, name string) string {
	switch {
	case name == "outcome":
		return m.outcome(p)
	case name == "ip":
		return cmp.Or(p.first("ip", address), p.first(fieldAddress, address), p.column("ip", addresses))
	case p.byteArrays && !slices.Contains(identifying, name):
		return p.column(name, journalText)
	}
	return p.column(name, text)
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

// describe words a record that has no message. It cuts nothing, since a search for a bare
// word reads only the columns.
func describe(e *event.Event, own jsonspan.Value) string {
	switch {
	case e.Type != "" && e.Target != "":
		return e.Type + " " + e.Target
	case own.Kind() == '"':
		return strings.TrimRight(own.Text(), "\r\n")
	}
	return own.Readable()
}

// text joins the elements of an array, such as a command's arguments.
func text(v jsonspan.Value) string { return joined(v, jsonspan.Value.Text) }

func joined(v jsonspan.Value, read func(jsonspan.Value) string) string {
	if v.Kind() != '[' {
		return read(v)
	}
	var words []string
	for element := range v.Elements() {
		words = append(words, read(element))
	}
	return records.Join(" ", words...)
}

// address returns "" unless v is one address.
func address(v jsonspan.Value) string {
	address, _ := event.Address(v.Text())
	return address
}

// addresses reads an array of addresses, and keeps as written what is none.
func addresses(v jsonspan.Value) string {
	return joined(v, func(element jsonspan.Value) string { return records.Address(element.Text()) })
}

// journalText reads a string, an array of its bytes, or, for a field that an entry repeats, an array of those.
func journalText(v jsonspan.Value) string {
	if decoded, ok := fromBytes(v); ok {
		return decoded
	}
	return joined(v, func(element jsonspan.Value) string {
		decoded, _ := fromBytes(element)
		return cmp.Or(decoded, element.Text())
	})
}

func fromBytes(v jsonspan.Value) (decoded string, ok bool) {
	var bytes []byte
	for element := range v.Elements() {
		b, err := strconv.ParseUint(string(element), 10, 8)
		if err != nil {
			return "", false
		}
		bytes = append(bytes, byte(b))
	}
	return string(bytes), len(bytes) > 0
}
