package rule

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/rule/sigma"
)

// A Set is all the rules that a configuration names.
type Set struct {
	Rules []config.Rule
	// Unusable has the Sigma rules that are not in force.
	Unusable []Unusable
	// SigmaDigest changes with the content of the Sigma files that were loaded. It is empty if there are none.
	SigmaDigest string

	vocabulary query.Vocabulary
}

// An Unusable is a Sigma rule that cannot work, and the reason.
type Unusable struct {
	Name, Title, Author, File, Reason string
	Severity                          event.Severity
}

// Load returns a configuration's own rules, and reads the Sigma rules that it names.
func Load(c *config.Config) (*Set, error) {
	loaded, err := sigma.Load(c.Sigma, c.Vocabulary)
	if err != nil {
		return nil, err
	}
	s := &Set{Rules: slices.Clone(c.Rules), vocabulary: c.Vocabulary}
	for _, each := range loaded {
		switch {
		case each.Reason != "":
			s.Unusable = append(s.Unusable, Unusable{
				Name: each.ID, Title: each.Title, Author: each.Author, File: each.File, Reason: each.Reason, Severity: each.Severity,
			})
		case each.Rule == nil:
			// It is a filter, or only feeds a correlation.
		case slices.ContainsFunc(c.Rules, func(r config.Rule) bool { return r.Name == each.Rule.Name }):
			return nil, fmt.Errorf("%s: a [[rule]] is also named %q; rename that one", each.File, each.Rule.Name)
		default:
			s.Rules = append(s.Rules, *each.Rule)
		}
	}
	s.SigmaDigest = digestOf(loaded)
	return s, nil
}

func digestOf(loaded []sigma.Loaded) string {
	if len(loaded) == 0 {
		return ""
	}
	digest := sha256.New()
	for _, each := range loaded {
		digest.Write(each.FileSum[:])
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// Named returns the rules with those names, or all of them if there is no name.
func (s *Set) Named(names ...string) ([]config.Rule, error) {
	for _, name := range names {
		if slices.ContainsFunc(s.Rules, func(r config.Rule) bool { return r.Name == name }) {
			continue
		}
		if i := slices.IndexFunc(s.Unusable, func(u Unusable) bool { return u.Name == name }); i >= 0 {
			return nil, fmt.Errorf("the rule %q is not usable: %s", name, s.Unusable[i].Reason)
		}
		return nil, fmt.Errorf("the configuration has no rule named %q; name a Sigma rule by its id", name)
	}
	unwanted := func(r config.Rule) bool { return len(names) > 0 && !slices.Contains(names, r.Name) }
	return slices.DeleteFunc(slices.Clone(s.Rules), unwanted), nil
}
