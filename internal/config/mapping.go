package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that a time_zone works on a machine with no zone files

	"cairn/internal/event"
)

// Mapping holds the keys of a source that say where its columns are.
type Mapping struct {
	// Fields holds, for a column, a dotted path or a list of them.
	Fields map[string]any `toml:"fields"`
	// Records is the path of a wrapper's array. Nil leaves it to be found, and "" says that there is none.
	Records *string `toml:"records"`
	// Outcomes holds, for success and for failure, a word or a list of them.
	Outcomes map[string]any `toml:"outcomes"`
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
		paths[name] = nil
		for _, item := range asList(s.Fields[key]) {
			path, _ := item.(string)
			if !isPath(path) {
				errs = append(errs, at.Errorf(`fields.%s is not a path; write names joined by dots, such as "user.name", or a list of those, or [] for none`, key))
			}
			paths[name] = append(paths[name], path)
		}
	}
	return paths, errors.Join(errs...)
}

func asList(value any) []any {
	if list, isList := value.([]any); isList {
		return list
	}
	return []any{value}
}

// isPath refuses other tools' syntax, which would lead nowhere for ever, with no error.
func isPath(path string) bool {
	return !slices.Contains(strings.Split(path, "."), "") && !strings.HasPrefix(path, "$.") && !strings.Contains(path, "[")
}

// RecordsPath returns the names that lead to a wrapper's array, or nil if the source gives none.
func (s Source) RecordsPath() ([]string, error) {
	if s.Records == nil || *s.Records == "" {
		return nil, nil
	}
	if !isPath(*s.Records) {
		return nil, s.At("records").Errorf(`records is not a path; write names joined by dots, such as "data.events", or "" for none`)
	}
	return strings.Split(*s.Records, "."), nil
}

// OutcomeWords returns the outcome of each of the source's own words, as spell writes them.
func (s Source) OutcomeWords(spell func(string) string) (map[string]string, error) {
	words := map[string]string{}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(s.Outcomes)) {
		outcome := strings.ToLower(key)
		at := s.At("outcomes").At(outcome)
		if outcome != event.Success && outcome != event.Failure {
			errs = append(errs, at.Errorf(`outcomes.%s is no outcome; list words under success or failure, as in failure = ["DENY"]`, key))
			continue
		}
		for _, item := range asList(s.Outcomes[key]) {
			word := ""
			switch item.(type) {
			case string, int64, float64, bool:
				word = spell(fmt.Sprint(item))
			}
			if word == "" {
				errs = append(errs, at.Errorf(`outcomes.%s must list words or numbers, such as ["DENY", 7]`, key))
			} else if words[word] != "" && words[word] != outcome {
				errs = append(errs, at.Errorf("outcomes has %q as both a success and a failure; remove one", word))
			}
			words[word] = outcome
		}
	}
	return words, errors.Join(errs...)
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
