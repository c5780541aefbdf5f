package cli

import (
	"context"
	"net/url"

	"cairn/internal/cli/client"
)

type sinksCmd struct {
	List    listSinksCmd `cmd:"" default:"1" help:"List the sinks (the default)."`
	Move    moveCmd      `cmd:"" help:"Have a sink send events again, or skip some."`
	Summary summaryCmd   `cmd:"" help:"Have a slack or email sink send its daily summary now."`
	clientFlags
}

type listSinksCmd struct{}

func (listSinksCmd) Run(ctx context.Context, parent *sinksCmd) error {
	return parent.with(func(c *client.Client) error { return c.Sinks(ctx) })
}

type moveCmd struct {
	Name string `arg:"" json:"-" help:"The sink's name."`
	To   string `arg:"" json:"to" help:"The next position to send, or beginning or now."`
	Note string `json:"note" placeholder:"TEXT" help:"Why, for the record."`
}

func (m *moveCmd) Run(ctx context.Context, parent *sinksCmd) error {
	return parent.with(func(c *client.Client) error { return c.Post(ctx, "sinks/"+url.PathEscape(m.Name)+"/move", m, "Moved.") })
}

type summaryCmd struct {
	Name string `arg:"" json:"-" help:"The sink's name."`
}

func (s *summaryCmd) Run(ctx context.Context, parent *sinksCmd) error {
	return parent.with(func(c *client.Client) error {
		return c.Post(ctx, "sinks/"+url.PathEscape(s.Name)+"/summary", s, "It is on its way. If it does not come, see `cairn sinks`.")
	})
}
