package cli

import (
	"context"
	"fmt"

	"cairn/internal/cli/client"
)

type holdsCmd struct {
	List  listHoldsCmd `cmd:"" default:"1" help:"List the legal holds in force (the default)."`
	Place placeHoldCmd `cmd:"" help:"Keep months from being dropped, and their events from being redacted."`
	Lift  liftHoldCmd  `cmd:"" help:"End a hold."`
	clientFlags
}

type listHoldsCmd struct{}

func (listHoldsCmd) Run(ctx context.Context, parent *holdsCmd) error {
	return parent.with(func(c *client.Client) error { return c.Holds(ctx) })
}

type placeHoldCmd struct {
	From   string `arg:"" json:"from" help:"The first month of arrival, such as 2026-01."`
	To     string `arg:"" optional:"" json:"to" help:"The last. With none, the hold has no end."`
	Reason string `required:"" json:"reason" placeholder:"TEXT" help:"Why, for the record."`
}

func (p *placeHoldCmd) Run(ctx context.Context, parent *holdsCmd) error {
	return parent.with(func(c *client.Client) error { return c.PlaceHold(ctx, p) })
}

type liftHoldCmd struct {
	ID     int64  `arg:"" json:"-" help:"The hold's id."`
	Reason string `required:"" json:"reason" placeholder:"TEXT" help:"Why, for the record."`
}

func (l *liftHoldCmd) Run(ctx context.Context, parent *holdsCmd) error {
	return parent.with(func(c *client.Client) error { return c.Post(ctx, fmt.Sprintf("holds/%d/lift", l.ID), l, "Lifted.") })
}
