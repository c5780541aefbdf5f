package hec

import (
	"bytes"
	"slices"
	"strings"

	"cairn/internal/source"
	"cairn/internal/source/mapping"
	"cairn/internal/sys/jsonspan"
)

// Docker's splunk driver sends what a container printed as the member line of an event. In
// the format inline that is always a string. In the format json it is whatever JSON was printed.
var dockerEnvelope = mapping.Shape{Within: "event.line", First: envelope.First, Last: envelope.Last}

// dockerLine returns the line of an envelope from Docker, and its offset. It returns nil for any other envelope.
func dockerLine(record []byte) (line jsonspan.Value, start int) {
	if !bytes.Contains(record, []byte(`"line"`)) {
		return nil, 0
	}
	isDocker := true
	_ = jsonspan.Members(record, func(name string, eventStart int, event jsonspan.Value) {
		if name != "event" {
			return
		}
		_ = jsonspan.Members(event, func(name string, at int, v jsonspan.Value) {
			switch name {
			case "line":
				line, start = v, eventStart+at
			case "source":
				isDocker = isDocker && (v.Text() == "stdout" || v.Text() == "stderr")
			case "tag", "attrs":
			default:
				isDocker = false
			}
		})
	})
	if !isDocker {
		return nil, 0
	}
	return line, start
}

// readDocker reads the columns of plain again, from its line. The sender and the identity stay
// those of plain, because stored keys are derived from them.
func (k Kind) readDocker(record []byte, plain source.Event) source.Event {
	line, start := dockerLine(record)
	if line == nil {
		return plain
	}
	printed := strings.TrimSpace(line.Text())
	length, isJSON := jsonspan.Measure([]byte(printed))
	quotesObject := isJSON && length == len(printed) && printed[0] == '{'
	if quotesObject {
		record = slices.Concat(record[:start], []byte(printed), record[start+len(line):])
	}
	e, err := k.docker.Read(record)
	if err != nil {
		return plain
	}
	// A query's path cannot reach inside a string, so the text keeps all its words.
	if quotesObject && k.mapsText {
		e.Text = plain.Text
	} else if quotesObject {
		e.Text = printed
	}
	e.Span, e.Sender, e.Identity, e.Content = plain.Span, plain.Sender, plain.Identity, plain.Content
	return e
}
