package hec

import (
	"bytes"

	"cairn/internal/event"
	"cairn/internal/source"
	"cairn/internal/sys/jsonspan"
)

// readRaw reads JSON objects as the kind json does, and makes an event of each other line that is not blank.
func (k Kind) readRaw(body []byte, maxEvents int) (events []source.Event, err error) {
	add := func(e source.Event, offset int) error {
		if len(events) == maxEvents {
			return source.TooManyEvents(maxEvents)
		}
		e.Span.Start += offset
		events = append(events, e)
		return nil
	}
	// Lines before triedTo were part of something that turned out not to be JSON. Each of them
	// is tried alone, so that no byte is parsed more than twice.
	triedTo := 0
	start := len(body) - len(bytes.TrimPrefix(body, []byte("\uFEFF")))
	for start < len(body) {
		end := lineEnd(body, start)
		within := body
		if start < triedTo {
			within = body[:end]
		}
		objects, reached := objectsFrom(within, start, maxEvents)
		for _, span := range objects {
			err := k.bare.ReadRecord(body[span.Start:span.End()], func(e source.Event) error { return add(e, span.Start) })
			if err != nil {
				return nil, err
			}
		}
		if len(objects) > 0 {
			start = reached
			continue
		}
		line := bytes.TrimRight(body[start:end], "\r\n")
		if len(bytes.TrimSpace(line)) > 0 {
			text := event.Event{Sender: k.source, Text: string(line), Span: event.Span{Length: len(line)}}
			if err := add(source.Event{Event: text}, start); err != nil {
				return nil, err
			}
		}
		start, triedTo = end, max(triedTo, reached)
	}
	return events, nil
}

// lineEnd returns the offset of the line after the one that holds body[from].
func lineEnd(body []byte, from int) int {
	length := bytes.IndexByte(body[from:], '\n')
	if length < 0 {
		return len(body)
	}
	return from + length + 1
}

// objectsFrom finds the objects, and the arrays of objects, that follow one another from the
// start of a line to the end of that or a later one. If anything else is among them it finds
// none. reached is how far it read. It stops early once it has found more than limit.
func objectsFrom(body []byte, start, limit int) (objects []event.Span, reached int) {
	at := start
	for len(objects) <= limit {
		at = len(body) - len(bytes.TrimLeft(body[at:], " \t\r,"))
		if at == len(body) || body[at] == '\n' {
			break
		}
		if body[at] != '{' && body[at] != '[' {
			return nil, at
		}
		length, ok := jsonspan.Measure(body[at:])
		if !ok {
			return nil, at + length
		}
		found := objectsIn(body[:at+length], at, limit)
		if len(found) == 0 {
			return nil, at + length
		}
		objects, at = append(objects, found...), at+length
	}
	return objects, at
}

// objectsIn returns the value from body[start] to the end if it is an object, or its elements if they all are.
func objectsIn(body []byte, start, limit int) (objects []event.Span) {
	if body[start] == '{' {
		return []event.Span{{Start: start, Length: len(body) - start}}
	}
	for offset, element := range jsonspan.ElementsAt(body, start) {
		if element.Kind() != '{' {
			return nil
		}
		if len(objects) <= limit {
			objects = append(objects, event.Span{Start: offset, Length: len(element)})
		}
	}
	return objects
}
