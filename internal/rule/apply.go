package rule

import (
	"cmp"
	"fmt"
	"strings"

	"cairn/internal/check"
	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/source"
)

// A firing is one time that a rule was met, told by the event that met it. It leaves
// out the text, which may hold a password: an event can be redacted, and a finding cannot.
type firing struct {
	Position   int64      `json:"position"`
	OccurredAt event.Time `json:"occurred_at"`
	Sender     string     `json:"sender"`
	Actor      string     `json:"actor,omitempty"`
	Group      string     `json:"group,omitempty"`
}

type evidence struct {
	Q string `json:"q"`
	check.Tally[firing]
}

// apply counts matches, which are in order of position, and reports if they met the rule.
func apply(r config.Rule, s source.State, matches []search.Record) []source.Report {
	if len(matches) == 0 {
		return nil
	}
	if r.Count > 1 {
		matches = completing(r, s, matches)
	}
	var firings []firing
	for _, m := range matches {
		group, _ := groupOf(r, m.Event)
		firings = append(firings, firing{m.Position, m.OccurredAt, m.SenderKey().Label(), check.Brief(m.Actor), check.Brief(group)})
	}
	reports := check.Count(s, event.KindRule, firings, func(total int64, f firing) string { return describe(r, total, f) })
	for i := range reports {
		reports[i].Evidence = evidence{r.Q, reports[i].Evidence.(check.Tally[firing])}
	}
	return reports
}

func describe(r config.Rule, total int64, f firing) string {
	var text strings.Builder
	text.WriteString(strings.TrimSuffix(cmp.Or(r.Description, "The rule "+r.Name+" matched"), ".") + ". ")
	if r.Count > 1 {
		fmt.Fprintf(&text, "%d events%s within %s. ", r.Count, optional(" with ", f.Group), check.Lasting(r.Window))
	}
	if total > 1 {
		fmt.Fprintf(&text, "This is time number %d. ", total)
	}
	fmt.Fprintf(&text, "Event %d, at %s on %s%s.", f.Position, f.OccurredAt.Std().Format("2006-01-02 15:04:05 UTC"), check.Brief(f.Sender), optional(", by ", f.Actor))
	return text.String()
}

func optional(before, text string) string {
	if text == "" {
		return ""
	}
	return before + text
}
