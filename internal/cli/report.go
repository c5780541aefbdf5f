package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"

	"cairn/internal/cli/client"
	"cairn/internal/evidence/report"
	"cairn/internal/sys/files"
	"cairn/internal/sys/terminal"
)

type reportCmd struct {
	From string `placeholder:"DATE" help:"The first day of arrival, in UTC (default: the trail's first)."`
	To   string `placeholder:"DATE" help:"The day after the last (default: now)."`
	HTML bool   `name:"html" help:"Print a page for a browser or a printer, with the signed JSON inside."`
	clientFlags
}

func (r *reportCmd) Run(ctx context.Context) error {
	if r.HTML && r.JSON {
		return errors.New("give --json or --html, not both; the page holds the JSON too")
	}
	return r.with(func(c *client.Client) error { return c.Report(ctx, url.Values{"from": {r.From}, "to": {r.To}}, r.HTML) })
}

type verifyReportCmd struct {
	File string `arg:"" help:"The report, as JSON."`
	Key  string `required:"" placeholder:"VKEY" help:"The trail's verifier key, from your own records."`
	HTML bool   `name:"html" help:"Print what was signed as a page, in place of text."`
}

func (c *verifyReportCmd) Run() error {
	key, err := parseKeyFlag(c.Key)
	if err != nil {
		return err
	}
	file, err := files.ReadText(c.File)
	if err != nil {
		return err
	}
	signed, err := report.Parse(file)
	if err == nil {
		err = signed.Check(key)
	}
	if err != nil {
		fmt.Println("FAILED:", terminal.Safe(err.Error()))
		return errFound
	} else if c.HTML {
		return signed.WritePage(os.Stdout)
	}
	if err := signed.WriteText(os.Stdout); err != nil {
		return err
	}
	_, err = fmt.Println("\nOK: this key signed the report above. That says who wrote it, not that all is well: read its concerns.")
	return err
}
