package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/store"
	"cairn/internal/sys/jsonspan"
)

// eachSoundContent visits the content of each of the events, which is empty where it is withheld.
// It fails on damage, since an event would otherwise seem to lack its fields.
func (v *View) eachSoundContent(ctx context.Context, events []event.Event, visit func(i int, c query.Content)) error {
	return eachContent(ctx, v, events, func(i int, c query.Content, _ *store.Delivery, damage error) error {
		if damage != nil && !errors.Is(damage, ErrWithheld) {
			return fmt.Errorf("position %d: %w", events[i].Position, damage)
		}
		visit(i, c)
		return ctx.Err()
	})
}

// JSON returns what paths lead into in one event. It fails with ErrWithheld for bytes outside the scope.
func (v *View) JSON(ctx context.Context, e *event.Event) ([]byte, error) {
	loaded, err := Load(ctx, v, []event.Event{*e})
	if err != nil {
		return nil, err
	}
	if damage := loaded[0].Damage; damage != nil {
		return nil, fmt.Errorf("position %d: %w", e.Position, damage)
	}
	return loaded[0].Content.JSON(), nil
}

// longestShown is the most bytes of one field's value that a list has.
const longestShown = 1 << 10

// Show returns, for each of the events, the text of each of the fields that it has.
func Show(ctx context.Context, v *View, events []event.Event, fields []query.Field) ([]map[string]string, error) {
	shown := make([]map[string]string, len(events))
	show := func(i int, c query.Content) {
		shown[i] = map[string]string{}
		for _, field := range fields {
			if text, has := textOf(field, &events[i], c); has {
				shown[i][field.Name] = strings.Clone(event.Shorten(text, longestShown))
			}
		}
	}
	if slices.ContainsFunc(fields, query.Field.NeedsBytes) {
		return shown, v.eachSoundContent(ctx, events, show)
	}
	for i := range events {
		show(i, query.Content{})
	}
	return shown, nil
}

// textOf writes an object, or several values, as JSON.
func textOf(field query.Field, e *event.Event, c query.Content) (text string, has bool) {
	if field.Path == nil {
		values := field.Values(e, c)
		if len(values) > 1 {
			list, _ := json.Marshal(values)
			return string(list), true
		}
		return strings.Join(values, ""), len(values) > 0
	}
	values := slices.DeleteFunc(jsonspan.At(c.JSON(), field.Path), func(v jsonspan.Value) bool { return v.Kind() == 'n' })
	if len(values) == 1 && values[0].Kind() != '{' {
		return event.Clean(values[0].Text()), true
	}
	written := make([]string, len(values))
	for i, value := range values {
		written[i] = value.Readable()
	}
	text = strings.Join(written, ",")
	if len(values) > 1 {
		text = "[" + text + "]"
	}
	return event.Clean(text), len(values) > 0
}

// These bound the work of Paths.
const (
	sampleEvents = 500
	mostPaths    = 2000
	deepestPath  = 12
	longestPath  = 200
)

// A PathCount says how many events of a sample have a value at a path.
type PathCount struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Paths lists the paths in the newest matches, commonest first, and says how many matches those were.
func Paths(ctx context.Context, v *View, r Request) (paths []PathCount, sampled int, err error) {
	events, _, err := Page(ctx, v, r, nil, sampleEvents)
	if err != nil {
		return nil, 0, err
	}
	counts := map[string]int{}
	err = v.eachSoundContent(ctx, events, func(_ int, c query.Content) {
		own := map[string]bool{}
		for _, value := range jsonspan.At(c.JSON(), nil) {
			addPaths(own, "", value, 0)
		}
		for name := range own {
			if counts[name] > 0 || len(counts) < mostPaths {
				counts[name]++
			}
		}
	})
	paths = []PathCount{}
	for name, count := range counts {
		paths = append(paths, PathCount{Name: name, Count: count})
	}
	slices.SortFunc(paths, func(a, b PathCount) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	return paths, len(events), err
}

// addPaths adds the paths within value that lead to some text. It leaves out those that no query can spell.
func addPaths(paths map[string]bool, name string, value jsonspan.Value, depth int) {
	if depth > deepestPath || len(name) > longestPath || len(paths) == mostPaths {
		return
	}
	for element := range value.Elements() {
		addPaths(paths, name, element, depth+1)
	}
	for member, inner := range value.Members {
		if path, spellable := query.PathName(name, string(member)); spellable {
			addPaths(paths, path, inner, depth+1)
		}
	}
	if name != "" && value.Text() != "" {
		paths[name] = true
	}
}
