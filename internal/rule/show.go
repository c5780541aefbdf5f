package rule

import (
	"context"
	"slices"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/source/quote"
)

// Show puts into findings of any kind what they quote of events, such as a rule's group. The result
// is for people, and must not be stored.
func (s *Set) Show(ctx context.Context, trail Trail, findings []event.Finding) error {
	contents := func(ctx context.Context, events []event.Event) ([]query.Content, error) {
		loaded, err := search.Load(ctx, trail, events)
		all := make([]query.Content, len(loaded))
		for i := range loaded {
			all[i] = loaded[i].Content
		}
		return all, err
	}
	return quote.Lookup{Events: trail, Contents: contents, Fields: s.fields}.Show(ctx, findings)
}

// fields asks the rule first, since a Sigma rule's fields may be none that a query can name.
func (s *Set) fields(rule string, names []string) []query.Field {
	if i := slices.IndexFunc(s.Rules, func(r config.Rule) bool { return r.Name == rule }); i >= 0 {
		for _, step := range s.Rules[i].Steps {
			if slices.Equal(namesOf(step.By), names) {
				return step.By
			}
		}
	}
	// The rule has changed since, or is gone. A name that is no field leaves the group unknown.
	fields, _ := s.vocabulary.Fields(names...)
	return fields
}
