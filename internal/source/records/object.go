package records

import (
	"strings"

	"cairn/internal/source"
	"cairn/internal/sys/jsonspan"
)

// An Object gives a record's values by dotted path, for a kind that words its text
// from many. It reads each object that a path passes through once.
type Object struct {
	members map[string]jsonspan.Value
	inner   map[string]*Object
}

// Open fails unless record is one JSON object. It then returns an empty Object.
func Open(record []byte) (*Object, error) {
	o := &Object{members: map[string]jsonspan.Value{}}
	if err := jsonspan.Members(record, func(name string, _ int, v jsonspan.Value) { o.members[name] = v }); err != nil {
		return &Object{}, source.AsLimit(err)
	}
	return o, nil
}

// Value returns nil for a path that leads nowhere.
func (o *Object) Value(path string) jsonspan.Value {
	name, rest, deeper := strings.Cut(path, ".")
	if !deeper {
		return o.members[name]
	}
	if o.members[name].Kind() != '{' {
		return nil
	}
	if o.inner[name] == nil {
		if o.inner == nil {
			o.inner = map[string]*Object{}
		}
		o.inner[name], _ = Open(o.members[name])
	}
	return o.inner[name].Value(rest)
}

// Text returns the first text that one of paths leads to.
func (o *Object) Text(paths ...string) string {
	for _, path := range paths {
		if text := o.Value(path).Text(); text != "" {
			return text
		}
	}
	return ""
}

// Is reports whether the value at path is true.
func (o *Object) Is(path string) bool { return o.Value(path).Kind() == 't' }
