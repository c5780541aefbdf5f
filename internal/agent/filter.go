package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/elastic/go-libaudit/v2/auparse"

	"cairn/internal/source/auditd"
	"cairn/internal/sys/files"
)

// A filter chooses events by the types of their records and by their rule keys.
type filter struct {
	IncludeTypes []string `toml:"include_types"`
	IncludeKeys  []string `toml:"include_keys"`
	ExcludeTypes []string `toml:"exclude_types"`
	ExcludeKeys  []string `toml:"exclude_keys"`
}

// companions are in nearly every event, so excluding one would exclude them all.
var companions = []string{"CWD", "PATH", "PROCTITLE", "EOE"}

// loadFilter returns the filter that keeps everything if path is empty.
func loadFilter(path string) (f filter, err error) {
	if path == "" {
		return f, nil
	}
	text, err := files.ReadText(path)
	if err == nil {
		err = files.DecodeTOML(path, text, &f)
	}
	if err != nil {
		return f, err
	}
	for _, types := range [][]string{f.IncludeTypes, f.ExcludeTypes} {
		for i := range types {
			types[i] = strings.ToUpper(strings.TrimSpace(types[i]))
			if _, err := auparse.GetAuditMessageType(types[i]); err != nil {
				return f, fmt.Errorf("%s: %q is no record type; write it as it stands after type= in the log", path, types[i])
			}
		}
	}
	if i := slices.IndexFunc(f.ExcludeTypes, func(t string) bool { return slices.Contains(companions, t) }); i >= 0 {
		return f, fmt.Errorf("%s: excluding %s would drop every command, since whole events are filtered; remove it", path, f.ExcludeTypes[i])
	}
	return f, nil
}

func (f filter) keeps(g *auditd.Group) bool {
	includeAll := len(f.IncludeTypes)+len(f.IncludeKeys) == 0
	if includeAll && len(f.ExcludeTypes)+len(f.ExcludeKeys) == 0 {
		return true
	}
	types, keys := g.Types(), g.Keys()
	// A line that is no record has no type to be judged by.
	return len(types) == 0 || (includeAll || overlap(f.IncludeTypes, types) || overlap(f.IncludeKeys, keys)) &&
		!overlap(f.ExcludeTypes, types) && !overlap(f.ExcludeKeys, keys)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// String is the same for filters that list the same things.
func (f filter) String() string {
	var parts []string
	for i, list := range [][]string{f.IncludeTypes, f.IncludeKeys, f.ExcludeTypes, f.ExcludeKeys} {
		if name := []string{"include_types", "include_keys", "exclude_types", "exclude_keys"}[i]; len(list) > 0 {
			parts = append(parts, fmt.Sprintf("%s=%q", name, slices.Compact(slices.Sorted(slices.Values(list)))))
		}
	}
	if len(parts) == 0 {
		return noFilter
	}
	return strings.Join(parts, " ")
}

const noFilter = "none"
