package auditd

import (
	"slices"
	"strings"
)

// A Group is the lines of one event, or one line that is no record.
type Group struct {
	// Node is the host that the lines name, if they name one.
	Node string `json:"node,omitempty"`
	// Stamp is "seconds.millis:serial". A line that is no record has that of the
	// last record before it, if any.
	Stamp string `json:"stamp,omitempty"`
	// Suffix follows Stamp in the id, where Stamp alone would not be enough.
	Suffix string `json:"suffix,omitempty"`
	// Lines are exact, but for their endings and a hole before a record.
	Lines [][]byte `json:"lines"`
}

// Unparsed reports whether g is a line that is no record.
func (g *Group) Unparsed() bool {
	_, ok := parseHeader(g.Lines[0])
	return !ok
}

// Types returns the type of each record, as written. A line that is no record has none.
func (g *Group) Types() (types []string) {
	for _, line := range g.Lines {
		if h, ok := parseHeader(line); ok {
			types = append(types, string(h.name))
		}
	}
	return types
}

// Keys returns the keys of the audit rules that the event matched or changed.
func (g *Group) Keys() (keys []string) {
	for _, line := range g.Lines {
		if h, ok := parseHeader(line); ok && !isDetail(h.kind()) {
			body, _ := cutEnriched(string(beforeHole(line)[h.body:]))
			for f := range fields(body) {
				if f.name == "key" && !f.absent() {
					keys = appendKeys(keys, f.decoded())
				}
			}
		}
	}
	return keys
}

// appendKeys splits a rule's keys, which the kernel joins with the byte 1.
func appendKeys(keys []string, joined string) []string {
	for key := range strings.SplitSeq(joined, "\x01") {
		// "-k key=net" is a common slip in rule files.
		key = strings.TrimPrefix(key, "key=")
		if key != "" && len(keys) < maxKeys && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// maxKeys is more than fit in the kernel's 256 bytes.
const maxKeys = 256
