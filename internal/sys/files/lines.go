package files

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Lines holds the line of each table and key of a TOML text, by a dotted path in
// lower case that numbers the tables of an array from 0: source.2.sender.0.name.
type Lines map[string]int

// TOMLLines indexes a text that DecodeTOML has accepted.
func TOMLLines(text []byte) Lines {
	lines, tables := Lines{}, map[string]int{}
	var parser unstable.Parser
	parser.Reset(text)
	table, line, counted := "", 1, 0
	for parser.NextExpression() {
		e, path := parser.Expression(), ""
		if e.Kind == unstable.KeyValue {
			path = table
		}
		for keys := e.Key(); keys.Next(); {
			key := keys.Node()
			line, counted = line+bytes.Count(text[counted:key.Raw.Offset], []byte("\n")), int(key.Raw.Offset)
			path += "." + strings.ToLower(string(key.Data))
			if e.Kind == unstable.ArrayTable && keys.IsLast() {
				tables[path]++
			}
			if n := tables[path]; n > 0 {
				path += fmt.Sprint(".", n-1)
			}
		}
		lines[path[1:]] = line
		if e.Kind != unstable.KeyValue {
			table = path
		}
	}
	return lines
}

// Nearest returns the line of path, or else that of the closest table around it, or 0.
func (l Lines) Nearest(path string) int {
	for path != "" && l[path] == 0 {
		path = path[:max(strings.LastIndex(path, "."), 0)]
	}
	return l[path]
}
