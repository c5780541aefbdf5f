package cli

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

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
	Show  showRetentionCmd  `cmd:"" default:"withargs" help:"Show each month and what would become of it, and the redactions (the default). It changes nothing."`
	Apply applyRetentionCmd `cmd:"" help:"Archive and drop the months that are due, as a server does each hour."`
}

type showRetentionCmd struct {
	Months *uint16 `placeholder:"N" help:"Show what this retention_months would do."`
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
	steps, err := retention.Plan(ctx, reader, policy, event.At(time.Now()))
	if err != nil {
		return err
	}
	if err := printSteps(steps, "The trail has no events."); err != nil {
		return err
	}
	state, err := custody.Load(ctx, reader)
	if err != nil {
		return err
	}
	return printRedactions(state.Redactions)
}

func printRedactions(redactions []custody.Redaction) error {
	if len(redactions) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nREDACTED\tON\tBY\tWHY")
	for _, r := range redactions {
		fmt.Fprintf(table, "%d\t%.10s\t%s\t%s\n", r.Position, r.At, terminal.Safe(r.By), terminal.Safe(r.Reason))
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
		fmt.Fprintf(table, "%s\t%d to %d\t%s\t%s\t%s\n", s.Month, s.First, s.Last, s.Place, s.Action, words.RetentionReasons(s.Why))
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
