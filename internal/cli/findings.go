package cli

import (
	"context"
	"fmt"

	"cairn/internal/cli/client"
)

type findingsCmd struct {
	List        listFindingsCmd `cmd:"" default:"withargs" help:"List the open and the acknowledged findings (the default)."`
	Acknowledge acknowledgeCmd  `cmd:"" help:"Record that a person has dealt with a finding."`
	clientFlags
}

type listFindingsCmd struct {
	All bool `help:"Also list the resolved ones."`
}

func (l *listFindingsCmd) Run(ctx context.Context, parent *findingsCmd) error {
	return parent.with(func(c *client.Client) error { return c.Findings(ctx, l.All) })
}

type acknowledgeCmd struct {
	ID   int64  `arg:"" json:"-" help:"The finding's id."`
	Note string `required:"" json:"note" placeholder:"TEXT" help:"The cause, and what was done."`
}

func (a *acknowledgeCmd) Run(ctx context.Context, parent *findingsCmd) error {
	return parent.with(func(c *client.Client) error {
		return c.Post(ctx, fmt.Sprintf("findings/%d/acknowledge", a.ID), a, "Acknowledged.")
	})
}
