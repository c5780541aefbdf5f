package corvo

import (
	"encoding/base64"
	"strings"

	"cairn/internal/sys/jsonspan"
)

// rawLines returns the audit.log lines from which an element was decoded, if it
// has them, and their record types.
//
// The lines are the event's content, since names and the decoder's version may
// differ between an agent and an import. The types join its identity, so that
// half an event, cut off by the end of a file, is no conflict with the whole.
func rawLines(plain, encoded jsonspan.Value) (lines []byte, types string) {
	if plain == nil && encoded == nil {
		return nil, ""
	}
	var names strings.Builder
	add := func(line string) {
		// ausearch drops the ENRICHED names, or with --raw adds their separator.
		line, _, _ = strings.Cut(line, "\x1d")
		lines = append(append(lines, line...), '\n')
		_, rest, _ := strings.Cut(line, "type=")
		name, _, _ := strings.Cut(rest, " ")
		names.WriteByte('\n')
		names.WriteString(name)
	}
	lines = make([]byte, 0, len(plain)+len(encoded))
	for line := range plain.Elements() {
		add(line.Exact())
	}
	for line := range encoded.Elements() {
		decoded, err := base64.StdEncoding.DecodeString(line.Text())
		if err != nil {
			return nil, ""
		}
		add(string(decoded))
	}
	if len(lines) == 0 {
		return nil, ""
	}
	return lines, names.String()
}
