package config

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that a time_zone works on a machine with no zone files
)

// Mapping holds the keys of a source that say where its columns are.
type Mapping struct {
	// Fields holds, for a column, a dotted path or a list of them.
	Fields map[string]any `toml:"fields"`
}

// Maps reports whether the source says where a column is.
func (m Mapping) Maps(column string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(m.Fields)), func(key string) bool { return strings.EqualFold(key, column) })
}

// Paths returns the paths of each field that is configured, which must be among known.
// A field with none is to stay empty.
func (s Source) Paths(known []string) (map[string][]string, error) {
	paths := map[string][]string{}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(s.Fields)) {
		name := strings.ToLower(key)
		at := s.At("fields").At(name)
		if !slices.Contains(known, name) {
			errs = append(errs, at.Errorf("fields.%s is no column; use one of %s", key, strings.Join(known, ", ")))
			continue
		}
		list, isList := s.Fields[key].([]any)
		if !isList {
			list = []any{s.Fields[key]}
		}
		paths[name] = nil
		for _, item := range list {
			// A path that leads nowhere would leave the column empty for ever, with no error.
			path, _ := item.(string)
			if slices.Contains(strings.Split(path, "."), "") || strings.HasPrefix(path, "$.") || strings.Contains(path, "[") {
				errs = append(errs, at.Errorf(`fields.%s is not a path; write names joined by dots, such as "user.name", or a list of those, or [] for none`, key))
			}
			paths[name] = append(paths[name], path)
		}
	}
	return paths, errors.Join(errs...)
}

// Zone returns the zone of times that name none, or nil if the source does not say.
func (s Source) Zone() (*time.Location, error) {
	if s.TimeZone == "" {
		return nil, nil
	}
	zone, err := time.LoadLocation(s.TimeZone)
	if err != nil {
		return nil, s.At("time_zone").Errorf(`unknown time_zone %q; write a name such as "UTC" or "Europe/Lisbon"`, s.TimeZone)
	}
	return zone, nil
}
