package adminlog

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cairn/internal/config"
	"cairn/internal/writer"
)

const (
	configurationKey = "configuration"
	// withheld stands for the value of a secret.
	withheld = `"(withheld)"`
	// namedInText is how many names an event's text gives in one list. Its bytes have them all.
	namedInText = 10
)

// Configuration records how the configuration now in force differs from the one last recorded.
func (l *Log) Configuration(outline config.Outline) {
	l.compare(configurationKey, outline, describeConfiguration)
}

// A change is about one table, and holds only the keys that differ.
type change struct {
	What   string                     `json:"what"`
	Before map[string]json.RawMessage `json:"before,omitempty"`
	After  map[string]json.RawMessage `json:"after,omitempty"`
}

func describeConfiguration(m writer.Moment, u update, differences []difference) error {
	if len(differences) == 0 {
		return nil
	}
	body := struct {
		header
		Added   []change `json:"added,omitempty"`
		Removed []change `json:"removed,omitempty"`
		Changed []change `json:"changed,omitempty"`
		First   bool     `json:"first,omitempty"`
	}{header: header{ConfigChanged, u.at, u.host}, First: u.first}
	var added, removed, changed []string
	for _, d := range differences {
		c := change{d.name, shownUnlessIn(d.before, d.after), shownUnlessIn(d.after, d.before)}
		switch {
		case d.before == nil:
			body.Added, added = append(body.Added, c), append(added, d.name)
		case d.after == nil:
			body.Removed, removed = append(body.Removed, c), append(removed, d.name)
		default:
			body.Changed, changed = append(body.Changed, c), append(changed, c.label())
		}
	}

	text := "the configuration changed: " + strings.Join(slices.Concat(clause("added", added), clause("removed", removed), clause("changed", changed)), "; ")
	if u.first {
		text = "when Cairn began to record its configuration, that had " + list(added)
	}
	return m.Record(body.event("", text), body)
}

// shownUnlessIn returns those of the settings that other lacks or has otherwise, without their secrets.
func shownUnlessIn(settings, other config.Settings) map[string]json.RawMessage {
	shown := map[string]json.RawMessage{}
	for key, setting := range settings {
		switch {
		case other[key] == setting:
		case setting.Secret, !json.Valid([]byte(setting.Value)):
			shown[key] = json.RawMessage(withheld)
		default:
			shown[key] = json.RawMessage(setting.Value)
		}
	}
	return shown
}

// label names the table, and the keys that changed in it.
func (c change) label() string {
	both := maps.Clone(c.Before)
	maps.Copy(both, c.After)
	keys := list(slices.Sorted(maps.Keys(both)))
	if keys == c.What {
		return c.What
	}
	return fmt.Sprintf("%s (%s)", c.What, keys)
}

func clause(verb string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{verb + " " + list(names)}
}

func list(names []string) string {
	if len(names) > namedInText {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:namedInText], ", "), len(names)-namedInText)
	}
	return strings.Join(names, ", ")
}
