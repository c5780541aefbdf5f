package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"cairn/internal/config"
	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/store/custody"
	"cairn/internal/sys/terminal"
	"cairn/internal/words"
)

func (f storeFlags) policy() (retention.Policy, error) {
	c, err := config.LoadWithoutSecrets(f.Config)
	if err != nil {
		return retention.Policy{}, err
	}
	return retention.PolicyOf(c)
}

func (f storeFlags) keep(ctx context.Context, use func(retention.Keeper) error) error {
	policy, err := f.policy()
	if err != nil {
		return err
	}
	return retention.With(ctx, f.location(), policy, func(k retention.Keeper) error {
		k.By = operator()
		return use(k)
	})
}

type retentionCmd struct {
	Show  showRetentionCmd  `cmd:"" default:"withargs" help:"Show each month and each source, what would become of them, and the redactions (the default). It changes nothing."`
	Apply applyRetentionCmd `cmd:"" help:"Archive and drop the months and sources that are due, as a server does each hour."`
}

type showRetentionCmd struct {
	Months *uint16 `placeholder:"N" help:"Show what this retention_months would do, for the sources that have none of their own."`
	storeFlags
}

func (c *showRetentionCmd) Run(ctx context.Context) error {
	policy, err := c.policy()
	if err != nil {
		return err
	}
	if c.Months != nil {
		policy.DropAfter = int(*c.Months)
	}
	reader, err := c.location().OpenCheckedReader(ctx)
	if err != nil {
		return err
	}
	defer reader.Close()
	overview, err := retention.Survey(ctx, reader, policy, event.At(time.Now()))
	if err != nil {
		return err
	}
	if err := printSteps(overview.Months, "The trail has no events."); err != nil {
		return err
	}
	if err := printSources(overview.Sources); err != nil {
		return err
	}
	for _, warning := range words.Warnings(overview.Warnings) {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	state, err := reader.Custody(ctx)
	if err != nil {
		return err
	}
	return printRedactions(state.Redactions)
}

// printSources lists each source's period and size.
func printSources(sources []retention.Source) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nSOURCE\tKEPT\tEVENTS\tDATABASE\tARCHIVE\tLEAVES NEXT")
	for _, s := range sources {
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\n", terminal.Safe(s.Source), periodText(s.Period), s.Events,
			humanize.IBytes(uint64(s.DatabaseBytes)), humanize.IBytes(uint64(s.ArchiveBytes)), leavesNext(s))
	}
	return table.Flush()
}

func periodText(p retention.Period) string {
	text := "for ever"
	if p.Months > 0 {
		text = words.Plural(p.Months, "month", "months")
	}
	if p.From == retention.FromMemory {
		text += " (as last configured)"
	}
	return text
}

// leavesNext names the source's oldest month that is due now, or else its oldest with an end.
func leavesNext(s retention.Source) string {
	next := "nothing"
	for _, m := range slices.Backward(s.Months) {
		if m.Place != retention.Dropped && m.DropAt != 0 {
			next = fmt.Sprintf("%s: %s", m.Month, words.RetentionReasons(m.Why))
		}
	}
	for _, m := range s.Months {
		if m.Action == retention.Drop {
			return fmt.Sprintf("%s: due now", m.Month)
		}
	}
	return next
}

func printRedactions(redactions []custody.Redaction) error {
	if len(redactions) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nREDACTED\tON\tBY\tWHY")
	for len(redactions) > 0 {
		// One run of `cairn redact` may have erased thousands of events, which share a line.
		r := redactions[0]
		count := slices.IndexFunc(redactions, func(next custody.Redaction) bool {
			return next.At != r.At || next.By != r.By || next.Reason != r.Reason
		})
		if count < 0 {
			count = len(redactions)
		}
		positions := fmt.Sprint(r.Position)
		if count > 1 {
			positions = fmt.Sprintf("%d events, from %d to %d", count, r.Position, redactions[count-1].Position)
		}
		fmt.Fprintf(table, "%s\t%.10s\t%s\t%s\n", positions, r.At, terminal.Safe(r.By), terminal.Safe(r.Reason))
		redactions = redactions[count:]
	}
	return table.Flush()
}

func printSteps(steps []retention.Step, none string) error {
	if len(steps) == 0 {
		fmt.Println(none)
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MONTH\tPOSITIONS\tPLACE\tACTION\tWHY")
	for _, s := range steps {
		action := strings.TrimSpace(string(s.Action) + " " + terminal.Safe(s.Source))
		fmt.Fprintf(table, "%s\t%d to %d\t%s\t%s\t%s\n", s.Month, s.First, s.Last, s.Place, action, words.RetentionReasons(s.Why))
	}
	return table.Flush()
}

type applyRetentionCmd struct {
	TrustClock bool `help:"Go by the calendar alone, for a trail whose server does not run all the time."`
	storeFlags
}

func (c *applyRetentionCmd) Run(ctx context.Context) error {
	return c.keep(ctx, func(k retention.Keeper) error {
		k.TrustClock = c.TrustClock
		taken, err := k.Apply(ctx)
		if err == nil || len(taken) > 0 {
			_ = printSteps(taken, "Nothing is due; `cairn retention` says why.")
		}
		return err
	})
}
