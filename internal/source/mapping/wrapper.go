package mapping

import (
	"slices"
	"strings"

	"cairn/internal/config"
	"cairn/internal/source"
	"cairn/internal/sys/jsonspan"
)

// wrappers says how a source finds the array in an object such as {"Records":[…]}.
type wrappers struct {
	// guess is set unless the source has the key records.
	guess bool
	// path is that key's value.
	path []string
}

func wrappersOf(s config.Source) (wrappers, error) {
	path, err := s.RecordsPath()
	return wrappers{guess: s.Records == nil, path: path}, err
}

// ReadRecord implements source.RecordReader. It gives an event for each record in a
// wrapper, and one event for anything else.
func (m *Mapper) ReadRecord(record []byte, add func(source.Event) error) error {
	e, isEvent, err := m.read(record)
	if err != nil {
		return err
	}
	if w, isWrapper := m.unwrap(record, &e, isEvent); isWrapper {
		return w.Each(record, add)
	}
	return add(e)
}

// Unwrap implements source.Unwrapper.
func (m *Mapper) Unwrap(object []byte) (source.Wrapper, bool) {
	e, isEvent, err := m.read(object)
	if err != nil {
		return source.Wrapper{}, false
	}
	return m.unwrap(object, &e, isEvent)
}

// unwrap takes an object, and what it reads as on its own. One with an identity counts as an
// event, because a copy of it may be stored already.
func (m *Mapper) unwrap(object []byte, outer *source.Event, isEvent bool) (source.Wrapper, bool) {
	start, ok := m.findRecords(object, isEvent || outer.Identity != "")
	if !ok {
		return source.Wrapper{}, false
	}
	sender := outer.Sender
	read := func(element []byte) (source.Event, error) {
		e, err := m.Read(element)
		if e.Sender == m.source {
			e.Sender = sender
		}
		return e, err
	}
	return source.Wrapper{Start: start, Read: read}, true
}

// Only so many elements are read to judge an object, so that one with long arrays of
// something else costs little more than any other.
const (
	triesInArray = 10
	triesInAll   = 50
)

// findRecords returns the offset of a wrapper's array.
func (m *Mapper) findRecords(object []byte, isEvent bool) (start int, ok bool) {
	if m.wrappers.path != nil {
		return jsonspan.ArrayAt(object, m.wrappers.path)
	}
	if !m.wrappers.guess || isEvent || jsonspan.Value(object).Kind() != '{' {
		return 0, false
	}
	var starts []int
	members, emptyAt, triesLeft := 0, 0, triesInAll
	_ = jsonspan.Members(object, func(name string, at int, v jsonspan.Value) {
		members++
		if m.holdsRecords(v, &triesLeft) {
			starts = append(starts, at)
		} else if isEmptyBatch(name, v) {
			emptyAt = at
		}
	})
	if len(starts) == 1 {
		return starts[0], true
	}
	return emptyAt, members == 1 && emptyAt > 0
}

// holdsRecords asks for a time, a type or an actor in only one of the first objects, so that an odd
// record does not fold its whole batch into one event.
func (m *Mapper) holdsRecords(array jsonspan.Value, triesLeft *int) bool {
	found, tries := false, 0
	for element := range array.Elements() {
		if element.Kind() != '{' {
			return false
		}
		if !found && tries < triesInArray && *triesLeft > 0 {
			tries++
			*triesLeft--
			_, found, _ = m.read(element)
		}
	}
	return found
}

// isEmptyBatch goes by the name, since an empty array has no records to judge it by.
func isEmptyBatch(name string, v jsonspan.Value) bool {
	if v.Kind() != '[' || !slices.Contains([]string{"records", "events", "items", "value"}, strings.ToLower(name)) {
		return false
	}
	return string(v.AppendCompact(nil)) == "[]"
}
