package cli

import (
	"context"
	"fmt"

	"cairn/internal/cli/client"
)

type outagesCmd struct {
	List    listOutagesCmd `cmd:"" default:"1" help:"List the outages (the default)."`
	Explain explainCmd     `cmd:"" help:"Record the cause and the remedy of outages."`
	clientFlags
}

type listOutagesCmd struct{}

func (listOutagesCmd) Run(ctx context.Context, parent *outagesCmd) error {
	return parent.with(func(c *client.Client) error { return c.Outages(ctx) })
}

type explainCmd struct {
	IDs    []int64 `arg:"" name:"id" json:"-" help:"The outage's id, or several that share a cause."`
	Cause  string  `required:"" json:"cause" placeholder:"TEXT" help:"Why Cairn was out."`
	Remedy string  `json:"remedy" placeholder:"TEXT" help:"What was done about it."`
}

func (e *explainCmd) Run(ctx context.Context, parent *outagesCmd) error {
	return parent.with(func(c *client.Client) error {
		for _, id := range e.IDs {
			if err := c.Post(ctx, fmt.Sprintf("outages/%d/explain", id), e, fmt.Sprintf("Explained %d.", id)); err != nil {
				return err
			}
		}
		return nil
	})
}
