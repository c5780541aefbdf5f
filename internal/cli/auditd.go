package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"cairn/internal/config"
	"cairn/internal/intake/importer"
	"cairn/internal/sys/terminal"
	"cairn/internal/words"
)

type importAuditdCmd struct {
	Host  string   `required:"" placeholder:"NAME" help:"The host that wrote the logs, as its agent names it. A line's node= prefix overrides it."`
	Files []string `arg:"" name:"file" help:"audit.log and its rotated files, in any order. A name may end in .gz, and - is standard input."`
	storeFlags
}

// unparsedShown bounds the lines that are named.
const unparsedShown = 10

func (c *importAuditdCmd) Run(ctx context.Context) error {
	if strings.TrimSpace(c.Host) == "" {
		return errors.New("--host is empty; give the name of the host that wrote the logs")
	}
	var places []string
	var unparsed int64
	err := c.importInto(ctx, config.Agents, "corvo", c.Files, func(im *importer.Import) error {
		return im.Auditd(c.Host, c.Files, func(where string) {
			unparsed++
			if unparsed <= unparsedShown {
				places = append(places, where)
			}
		})
	})
	if unparsed > 0 {
		fmt.Fprintf(os.Stderr, "Kept %s; search for type:unparsed.\n", words.Plural(unparsed, "line that is no audit record", "lines that are no audit records"))
		for _, where := range places {
			fmt.Fprintln(os.Stderr, " ", terminal.Safe(where))
		}
		if unparsed > unparsedShown {
			fmt.Fprintf(os.Stderr, "  and %d more\n", unparsed-unparsedShown)
		}
	}
	return err
}
