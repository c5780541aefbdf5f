package rule

import (
	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/source"
	"cairn/internal/source/check"
)

// apply counts matches, which are in order of position, and reports if they met the rule.
func apply(r config.Rule, s source.State, secret []byte, matches []search.Record) []source.Report {
	if r.Count > 1 && len(matches) > 0 {
		matches = completing(r, s, secret, matches)
	}
	if len(matches) == 0 {
		return nil
	}
	var by []string
	for _, column := range r.By {
		by = append(by, column.Name)
	}
	var firings []event.Firing
	for _, m := range matches {
		firings = append(firings, event.Firing{Position: m.Position, OccurredAt: m.OccurredAt, Sender: m.SenderKey().Label(), By: by})
	}
	tally := check.AddToTally(s, event.KindRule, firings...)
	fact := event.RuleMet{
		Name: r.Name, Description: r.Description, Query: r.Q, Count: r.Count, Window: r.Window,
		Firings: tally, LastSender: check.Brief(tally.Newest().Sender),
	}
	return []source.Report{{Kind: event.KindRule, Fact: fact, Worse: true}}
}
