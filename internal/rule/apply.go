package rule

import (
	"cmp"
	"fmt"
	"strings"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/search"
	"cairn/internal/source"
	"cairn/internal/source/check"
	"cairn/internal/words"
)

// A firing is one time that a rule was met, told by the event that met it. It holds
// only what a redaction leaves of that event. Package quote looks up the actor and the group.
type firing struct {
	Position   int64      `json:"position"`
	OccurredAt event.Time `json:"occurred_at"`
	Sender     string     `json:"sender"`
	// By names the columns that make the group.
	By []string `json:"by,omitempty"`
}

type evidence struct {
	Q string `json:"q"`
	check.Tally[firing]
}

// apply counts matches, which are in order of position, and reports if they met the rule.
func apply(r config.Rule, s source.State, secret []byte, matches []search.Record) []source.Report {
	if len(matches) == 0 {
		return nil
	}
	if r.Count > 1 {
		matches = completing(r, s, secret, matches)
	}
	var by []string
	for _, c := range r.By {
		by = append(by, c.Name)
	}
	var firings []firing
	for _, m := range matches {
		firings = append(firings, firing{m.Position, m.OccurredAt, m.SenderKey().Label(), by})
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
		fmt.Fprintf(&text, "%d events within %s. ", r.Count, words.Duration(r.Window))
	}
	if total > 1 {
		fmt.Fprintf(&text, "This is time number %d. ", total)
	}
	fmt.Fprintf(&text, "Event %d, at %s on %s.", f.Position, f.OccurredAt.Std().Format("2006-01-02 15:04:05 UTC"), check.Brief(f.Sender))
	return text.String()
}
