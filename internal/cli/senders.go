package cli

import (
	"context"

	"cairn/internal/cli/client"
)

type sendersCmd struct {
	List      listSendersCmd `cmd:"" default:"1" help:"List the senders (the default)."`
	Retire    retireCmd      `cmd:"" help:"Say that a sender is gone, so that its silence is no fault."`
	Reinstate reinstateCmd   `cmd:"" help:"Watch a retired sender again."`
	clientFlags
}

type listSendersCmd struct{}

func (listSendersCmd) Run(ctx context.Context, parent *sendersCmd) error {
	return parent.with(func(c *client.Client) error { return c.Senders(ctx) })
}

type decision struct {
	Source string `arg:"" json:"source" help:"The sender's source."`
	Sender string `arg:"" json:"sender" help:"Its name."`
	Note   string `json:"note" placeholder:"TEXT" help:"Why, for the record."`
}

type (
	retireCmd    decision
	reinstateCmd decision
)

func (r *retireCmd) Run(ctx context.Context, parent *sendersCmd) error {
	return parent.with(func(c *client.Client) error { return c.Post(ctx, "senders/retire", r, "Retired.") })
}

func (r *reinstateCmd) Run(ctx context.Context, parent *sendersCmd) error {
	return parent.with(func(c *client.Client) error { return c.Post(ctx, "senders/reinstate", r, "Reinstated.") })
}
