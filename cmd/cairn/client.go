package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"golang.org/x/term"

	"cairn/internal/cli"
)

// clientFlags are taken by every command that works through the API.
type clientFlags struct {
	Server string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"Cairn's address (default: ${default}). The token is in CAIRN_TOKEN."`
	CAFile string `name:"ca-file" placeholder:"FILE" help:"Trust the authorities in this PEM file, in place of the system's."`
	JSON   bool   `name:"json" help:"Print one JSON object a line."`
}

func (f clientFlags) with(run func(*cli.Client) error) error {
	c := &cli.Client{Out: os.Stdout, Notes: os.Stderr, JSON: f.JSON}
	if err := c.Connect(f.Server, strings.TrimSpace(os.Getenv("CAIRN_TOKEN")), f.CAFile); err != nil {
		return err
	}
	return run(c)
}

func onTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) }

type queryArgument struct {
	Query []string `arg:"" optional:"" help:"The query, such as 'actor:alice \"rm -rf\"'. With none, every event matches."`
}

func (q queryArgument) params() url.Values { return url.Values{"q": {strings.Join(q.Query, " ")}} }

type searchFlags struct {
	queryArgument
	From  string `placeholder:"TIME" help:"The start: RFC 3339, a date, or a time ago such as -24h."`
	To    string `placeholder:"TIME" help:"The end, which is left out."`
	Clock string `enum:"occurred,received" default:"occurred" help:"Which time those refer to: occurred or received."`
	clientFlags
}

func (f searchFlags) params() url.Values {
	params := f.queryArgument.params()
	params["from"], params["to"], params["clock"] = []string{f.From}, []string{f.To}, []string{f.Clock}
	return params
}

type searchCmd struct {
	searchFlags
	Limit *uint `placeholder:"N" help:"The most events to show, or 0 for all (default: 100 on a terminal, else all)."`
}

func (s *searchCmd) Run(ctx context.Context) error {
	limit := 0
	if s.Limit != nil {
		limit = int(*s.Limit)
	} else if onTerminal() {
		limit = 100
	}
	return s.with(func(c *cli.Client) error { return c.Search(ctx, s.params(), limit) })
}

type tailCmd struct {
	queryArgument
	After string `placeholder:"POSITION" help:"Start after this position, in place of now."`
	clientFlags
}

func (t *tailCmd) Run(ctx context.Context) error {
	params := t.params()
	params.Set("after", t.After)
	return t.with(func(c *cli.Client) error { return c.Tail(ctx, params) })
}

type sessionCmd struct {
	Position int64 `arg:"" help:"The position of any event in the login."`
	clientFlags
}

func (s *sessionCmd) Run(ctx context.Context) error {
	return s.with(func(c *cli.Client) error { return c.Session(ctx, s.Position) })
}

type exportCmd struct {
	searchFlags
	Format     string `default:"jsonl" help:"jsonl (the default), csv, or a zip: bundle, with proofs for an auditor, or codeherder."`
	Deliveries bool   `help:"Put in a bundle the whole body that each event came in, with any other events there."`
	Output     string `short:"o" placeholder:"FILE" help:"Write this file, which appears only once it is whole."`
}

func (e *exportCmd) Run(ctx context.Context) error {
	if e.Output == "" && onTerminal() && e.Format != "jsonl" && e.Format != "csv" {
		return errors.New("that format is not for a terminal; give a file with --output")
	}
	params := e.params()
	params.Set("format", e.Format)
	if e.Deliveries {
		params.Set("deliveries", "true")
	}
	return e.with(func(c *cli.Client) error { return c.Export(ctx, params, e.Output) })
}

type sendersCmd struct {
	List      listSendersCmd `cmd:"" default:"1" help:"List the senders (the default)."`
	Retire    retireCmd      `cmd:"" help:"Say that a sender is gone, so that its silence is no fault."`
	Reinstate reinstateCmd   `cmd:"" help:"Watch a retired sender again."`
	clientFlags
}

type listSendersCmd struct{}

func (listSendersCmd) Run(ctx context.Context, parent *sendersCmd) error {
	return parent.with(func(c *cli.Client) error { return c.Senders(ctx) })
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
	return parent.with(func(c *cli.Client) error { return c.Post(ctx, "senders/retire", r, "Retired.") })
}

func (r *reinstateCmd) Run(ctx context.Context, parent *sendersCmd) error {
	return parent.with(func(c *cli.Client) error { return c.Post(ctx, "senders/reinstate", r, "Reinstated.") })
}

type findingsCmd struct {
	List        listFindingsCmd `cmd:"" default:"withargs" help:"List the open and the acknowledged findings (the default)."`
	Acknowledge acknowledgeCmd  `cmd:"" help:"Record that a person has dealt with a finding."`
	clientFlags
}

type listFindingsCmd struct {
	All bool `help:"Also list the resolved ones."`
}

func (l *listFindingsCmd) Run(ctx context.Context, parent *findingsCmd) error {
	return parent.with(func(c *cli.Client) error { return c.Findings(ctx, l.All) })
}

type acknowledgeCmd struct {
	ID   int64  `arg:"" json:"-" help:"The finding's id."`
	Note string `json:"note" placeholder:"TEXT" help:"The cause, and what was done."`
}

func (a *acknowledgeCmd) Run(ctx context.Context, parent *findingsCmd) error {
	return parent.with(func(c *cli.Client) error {
		return c.Post(ctx, fmt.Sprintf("findings/%d/acknowledge", a.ID), a, "Acknowledged.")
	})
}
