package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/query"
	"cairn/internal/retention"
	"cairn/internal/rule"
	"cairn/internal/search"
	"cairn/internal/sys/terminal"
	"cairn/internal/words"
)

type ruleCmd struct {
	Test testRuleCmd `cmd:"" help:"Run the configuration's rules over stored events, and show by day what they would have raised. It changes nothing."`
}

type testRuleCmd struct {
	Names []string `arg:"" optional:"" help:"The names of rules, or the ids of Sigma rules. With none, all are tried."`
	From  string   `placeholder:"TIME" help:"The start: RFC 3339, a date, or a time ago such as -24h."`
	To    string   `placeholder:"TIME" help:"The end, which is left out."`
	JSON  bool     `help:"Print a line of JSON for each hit, with its group and the positions of its events."`
	storeFlags
}

func (c *testRuleCmd) Run(ctx context.Context) error {
	from, to, err := c.times()
	if err != nil {
		return err
	}
	settings, err := config.LoadWithoutSecrets(c.Config)
	if err != nil {
		return err
	}
	rules, err := c.rules(settings)
	if err != nil {
		return err
	}
	policy, err := retention.PolicyOf(settings)
	if err != nil {
		return err
	}
	reader, err := c.location().OpenCheckedReader(ctx)
	if err != nil {
		return err
	}
	defer reader.Close()
	view, err := search.NewView(ctx, reader, search.Options{Archive: policy.Files()})
	if err != nil {
		return err
	}

	out := bufio.NewWriter(os.Stdout)
	if c.JSON {
		lines := json.NewEncoder(out)
		err = rule.Try(ctx, view, rules, from, to, func(h rule.Hit) error { return lines.Encode(h) })
	} else {
		days := hitsByDay{}
		if err = rule.Try(ctx, view, rules, from, to, days.add); err == nil {
			err = days.print(out, rules)
		}
	}
	err = errors.Join(err, out.Flush())
	for _, warning := range words.Warnings(view.Warnings(search.Request{Query: &query.Query{}, From: from, To: to})) {
		note("Warning: %s", warning)
	}
	return err
}

func (c *testRuleCmd) times() (from, to *event.Time, err error) {
	if from, err = optionalTime("--from", c.From); err != nil {
		return nil, nil, err
	}
	if to, err = optionalTime("--to", c.To); err != nil {
		return nil, nil, err
	}
	if from != nil && to != nil && *to <= *from {
		return nil, nil, errors.New("--to must be later than --from")
	}
	return from, to, nil
}

func optionalTime(flag, written string) (*event.Time, error) {
	if written == "" {
		return nil, nil
	}
	parsed, err := query.ParseTime(written, time.Now())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return &parsed, nil
}

func (c *testRuleCmd) rules(settings *config.Config) ([]config.Rule, error) {
	set, err := rule.Load(settings)
	if err != nil {
		return nil, err
	}
	if len(set.Unusable) > 0 && len(c.Names) == 0 {
		note("%s left out as not usable; `cairn config check` says why.", words.Plural(len(set.Unusable), "Sigma rule is", "Sigma rules are"))
	}
	rules, err := set.Named(c.Names...)
	if err == nil && len(rules) == 0 {
		err = errors.New("there is no rule to try; give --config a file with a [[rule]], a [[sigma]] or starter_rules = true")
	}
	return rules, err
}

// hitsByDay sums hits up by rule, and then by day.
type hitsByDay map[string]map[string]*dayOfHits

type dayOfHits struct {
	hits   int
	latest rule.Hit
}

func (all hitsByDay) add(h rule.Hit) error {
	day := h.OccurredAt.Std().Format(time.DateOnly)
	if all[h.Rule] == nil {
		all[h.Rule] = map[string]*dayOfHits{}
	}
	if all[h.Rule][day] == nil {
		all[h.Rule][day] = &dayOfHits{latest: h}
	}
	sum := all[h.Rule][day]
	sum.hits++
	if h.OccurredAt >= sum.latest.OccurredAt {
		sum.latest = h
	}
	return nil
}

func (all hitsByDay) print(out io.Writer, rules []config.Rule) error {
	for _, r := range rules {
		days := all[r.Name]
		if days == nil {
			continue
		}
		fmt.Fprintln(out, terminal.Safe(words.RuleHeading(r.Name, r.Severity, r.Description, r.Author)))
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "  DAY\tHITS\tLATEST EVENT\tITS GROUP")
		for _, day := range slices.Sorted(maps.Keys(days)) {
			latest := days[day].latest
			fmt.Fprintf(table, "  %s\t%d\t%d\t%s\n", day, days[day].hits, latest.Positions[len(latest.Positions)-1], terminal.Safe(latest.Group))
		}
		fmt.Fprintln(table)
		if err := table.Flush(); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(out, "%d of %s would have been met.\n", len(all), words.Plural(len(rules), "rule", "rules"))
	return err
}
