package mapping

import (
	"slices"
	"strings"

	"cairn/internal/source/records"
	"cairn/internal/sys/jsonspan"
)

// A path is one place to look for a field. Its numbers are indices of what the picker returns.
type path struct {
	// name is the path as it is written in the configuration or a profile.
	name string
	// spellings holds the path nested, and flattened in each way.
	spellings []int
	// forks are the places along the path where there may be an array.
	forks      []fork
	configured bool
}

// A fork is the start of a path, and the names that follow it.
type fork struct {
	at   int
	rest []string
}

// A pathTable numbers the paths that a picker is to find, each once.
type pathTable struct {
	names   [][]string
	indices map[string]int
	// known spares the dialects from each working out the paths that they share.
	known map[string]path
}

func (t *pathTable) index(names []string) int {
	key := strings.Join(names, "\x00")
	if _, known := t.indices[key]; !known {
		t.indices[key] = len(t.names)
		t.names = append(t.names, names)
	}
	return t.indices[key]
}

// path finds a.b.c nested, and with b.c or a.b.c as one name, as shippers flatten it.
func (t *pathTable) path(name string) path {
	p, isKnown := t.known[name]
	if isKnown {
		return p
	}
	p.name = name
	names := strings.Split(name, ".")
	for i := len(names) - 1; i >= 0; i-- {
		p.spellings = append(p.spellings, t.index(append(slices.Clone(names[:i]), strings.Join(names[i:], "."))))
		if i > 0 {
			p.forks = append(p.forks, fork{at: t.index(names[:i]), rest: names[i:]})
		}
	}
	t.known[name] = p
	return p
}

func (t *pathTable) paths(within string, names []string) (paths []path) {
	for _, name := range names {
		paths = append(paths, t.path(records.Join(".", within, name)))
	}
	return paths
}

// withLowerCase adds each name in camel case again in lower case, as data warehouses export it.
func withLowerCase(names []string) []string {
	all := slices.Clone(names)
	for _, name := range names {
		lower := strings.ToLower(name)
		if name != strings.ToUpper(name) && !slices.Contains(all, lower) {
			all = append(all, lower)
		}
	}
	return all
}

// each calls visit with the path's values, until it returns true. An array along the path
// stands for each of its elements.
func (p *path) each(values []jsonspan.Value, visit func(jsonspan.Value) (done bool)) bool {
	for _, i := range p.spellings {
		if values[i] != nil && visit(values[i]) {
			return true
		}
	}
	for _, f := range p.forks {
		if values[f.at].Kind() == '[' && slices.ContainsFunc(f.values(values[f.at]), visit) {
			return true
		}
	}
	return false
}

func (f fork) values(array jsonspan.Value) (found []jsonspan.Value) {
	jsonspan.Any(array, f.rest, func(v jsonspan.Value) bool {
		found = append(found, v)
		return false
	})
	return found
}

// A picked is one record's values, and the dialect to read them in.
type picked struct {
	values []jsonspan.Value
	*reading
}

// first returns the first of a field's values that read makes something of.
func (p picked) first(field string, read func(jsonspan.Value) string) string {
	return firstOf(p.paths[field], p.values, read)
}

func firstOf(paths []path, values []jsonspan.Value, read func(jsonspan.Value) string) (text string) {
	visit := func(v jsonspan.Value) bool {
		text = read(v)
		return text != ""
	}
	for i := range paths {
		if paths[i].each(values, visit) {
			return text
		}
	}
	return ""
}

// column is first, except that a configured path through an array gives all its values.
func (p picked) column(field string, read func(jsonspan.Value) string) string {
	paths := p.paths[field]
	if len(paths) == 0 || !paths[0].configured {
		return firstOf(paths, p.values, read)
	}
	for _, path := range paths {
		for _, i := range path.spellings {
			if text := read(p.values[i]); text != "" {
				return text
			}
		}
		var words []string
		path.each(p.values, func(v jsonspan.Value) bool {
			words = append(words, read(v))
			return false
		})
		if text := records.Join(" ", words...); text != "" {
			return text
		}
	}
	return ""
}
