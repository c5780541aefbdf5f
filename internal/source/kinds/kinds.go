// Package kinds is the table of source kinds.
package kinds

import (
	"maps"
	"slices"
	"strings"

	"cairn/internal/config"
	"cairn/internal/source"
	"cairn/internal/source/codeherder"
	"cairn/internal/source/corvo"
	"cairn/internal/source/unissh"
)

var table = map[string]func(config.Source) (source.Kind, error){
	"codeherder": codeherder.New,
	"corvo":      func(config.Source) (source.Kind, error) { return corvo.Kind{}, nil },
	"unissh":     func(config.Source) (source.Kind, error) { return unissh.Kind{}, nil },
}

// For returns the kind of a configured source.
func For(s config.Source) (source.Kind, error) {
	build, ok := table[s.Kind]
	if !ok {
		return nil, s.At("kind").Errorf("unknown kind %q; use one of %s", s.Kind, strings.Join(slices.Sorted(maps.Keys(table)), ", "))
	}
	return build(s)
}
