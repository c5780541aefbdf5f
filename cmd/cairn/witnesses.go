package main

import (
	"context"

	"cairn/internal/cli"
)

type witnessesCmd struct {
	clientFlags
}

func (w *witnessesCmd) Run(ctx context.Context) error {
	return w.with(func(c *cli.Client) error { return c.Witnesses(ctx) })
}
