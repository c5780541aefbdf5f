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
	"cairn/internal/source/github"
	"cairn/internal/source/gitlab"
	"cairn/internal/source/hec"
	"cairn/internal/source/kubernetes"
	"cairn/internal/source/plainjson"
	"cairn/internal/source/standardwebhooks"
	"cairn/internal/source/syslog"
	"cairn/internal/source/unissh"
)

var table = map[string]func(config.Source) (source.Kind, error){
	"codeherder":        codeherder.New,
	"corvo":             func(config.Source) (source.Kind, error) { return corvo.Kind{}, nil },
	"github":            func(config.Source) (source.Kind, error) { return github.Kind{}, nil },
	"gitlab":            gitlab.New,
	"hec":               hec.New,
	"json":              plainjson.New,
	"kubernetes":        kubernetes.New,
	"standard-webhooks": standardwebhooks.New,
	"syslog":            func(config.Source) (source.Kind, error) { return syslog.Kind{}, nil },
	"unissh":            func(config.Source) (source.Kind, error) { return unissh.Kind{}, nil },
}

// mapped are the kinds whose records have no fixed shape.
var mapped = []string{"hec", "json", "standard-webhooks"}

// For returns the kind of a configured source.
func For(s config.Source) (source.Kind, error) {
	build, ok := table[s.Kind]
	if !ok {
		return nil, s.At("kind").Errorf("unknown kind %q; use one of %s", s.Kind, strings.Join(slices.Sorted(maps.Keys(table)), ", "))
	}
	if len(s.Fields) > 0 && !slices.Contains(mapped, s.Kind) {
		first := slices.Sorted(maps.Keys(s.Fields))[0]
		return nil, s.At("fields").At(strings.ToLower(first)).Errorf("only the kinds %s have fields; remove them", strings.Join(mapped, ", "))
	}
	if len(s.Outcomes) > 0 && !slices.Contains(mapped, s.Kind) {
		first := slices.Sorted(maps.Keys(s.Outcomes))[0]
		return nil, s.At("outcomes").At(strings.ToLower(first)).Errorf("only the kinds %s have outcomes; remove them", strings.Join(mapped, ", "))
	}
	if s.Records != nil && s.Kind != "json" && s.Kind != "hec" {
		return nil, s.At("records").Errorf("only the kinds hec and json have records; remove it")
	}
	if s.TimeZone != "" && s.Kind != "syslog" && !slices.Contains(mapped, s.Kind) {
		return nil, s.At("time_zone").Errorf("the times of kind %s need no time_zone; remove it", s.Kind)
	}
	return build(s)
}
