package cli

import (
	"context"

	"cairn/internal/cli/client"
)

type witnessesCmd struct {
	clientFlags
}

func (w *witnessesCmd) Run(ctx context.Context) error {
	return w.with(func(c *client.Client) error { return c.Witnesses(ctx) })
}
