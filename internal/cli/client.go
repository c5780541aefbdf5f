package cli

import (
	"os"
	"strings"

	"cairn/internal/cli/client"
)

// clientFlags are taken by every command that works through the API.
type clientFlags struct {
	Server string `default:"http://127.0.0.1:8080" placeholder:"URL" help:"Cairn's address (default: ${default}). The token is in CAIRN_TOKEN."`
	CAFile string `name:"ca-file" placeholder:"FILE" help:"Trust the authorities in this PEM file, in place of the system's."`
	JSON   bool   `name:"json" help:"Print one JSON object a line."`
}

func (f clientFlags) with(run func(*client.Client) error) error {
	c := &client.Client{Out: os.Stdout, Notes: os.Stderr, JSON: f.JSON}
	if err := c.Connect(f.Server, strings.TrimSpace(os.Getenv("CAIRN_TOKEN")), f.CAFile); err != nil {
		return err
	}
	return run(c)
}
