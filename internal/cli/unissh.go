package cli

import (
	"context"

	"cairn/internal/intake/importer"
	"cairn/internal/source/unissh"
)

type uniSSHExports struct {
	Files []string `arg:"" name:"file" help:"JSON Lines exports of one server, in any order. A name may end in .gz, and - is standard input."`
}

type importUniSSHCmd struct {
	Source   string `required:"" placeholder:"NAME" help:"The configured source of kind unissh."`
	Instance string `required:"" placeholder:"ID" help:"The server's instance_id, from its GET /v1/instance."`
	uniSSHExports
	storeFlags
}

func (c *importUniSSHCmd) Run(ctx context.Context) error {
	return c.importInto(ctx, c.Source, "unissh", c.Files, func(im *importer.Import) error { return im.UniSSH(c.Instance, c.Files) })
}

type verifyUniSSHCmd struct {
	uniSSHExports
}

func (c *verifyUniSSHCmd) Run(ctx context.Context) error {
	return verifyOffline(ctx, unissh.Checker{Quote: true}, c.Files, func(im *importer.Import) error { return im.UniSSH("", c.Files) })
}
