package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// noSuchColumn words the warning for a term whose part before ":" is name.
func noSuchColumn(name string) string {
	warning := fmt.Sprintf("%q is not a column, so the term was searched for as text", excerpt(name))
	folded := Fold(name)
	positive := strings.TrimLeft(folded, "-!")
	if _, isColumn := columns[positive]; isColumn || positive == rawName || strings.HasPrefix(positive, jsonPrefix) {
		return fmt.Sprintf("%s; to leave events out, write NOT %s:", warning, excerpt(name[len(folded)-len(positive):]))
	}
	if folded+"." == jsonPrefix {
		return warning + "; give a path, as in json.event.process.cwd:/tmp"
	}
	if nearest := nearestColumn(folded); nearest != "" {
		return fmt.Sprintf("%s; did you mean %s:?", warning, nearest)
	}
	return warning + "; put it in quotes if that is what you meant"
}

// nearestColumn returns the name that typed looks like a slip for, or "". Short
// names get less slack, or `C:` and `http:` would look like slips too.
func nearestColumn(typed string) string {
	const shortest, long, longest = 3, 6, 12
	if len(typed) < shortest || len(typed) > longest {
		return ""
	}
	nearest, within := "", 1
	if len(typed) >= long {
		within = 2
	}
	for _, name := range append(slices.Sorted(maps.Keys(columns)), rawName) {
		if d := slips(typed, name); d <= within {
			nearest, within = name, d-1
		}
	}
	return nearest
}

// slips counts the insertions, deletions, substitutions and swaps of neighbours
// that turn a into b.
func slips(a, b string) int {
	d := make([][]int, len(a)+1) // d[i][j] is the count for a[:i] and b[:j]
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
