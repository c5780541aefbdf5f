package cli

import (
	"context"

	"cairn/internal/intake/importer"
	"cairn/internal/source/codeherder"
)

type codeHerderPaths struct {
	Paths []string `arg:"" name:"path" help:"A folder of <deliveryId>.json bodies, one such file, or a workspace-deletions reply (- for standard input)."`
}

func (c codeHerderPaths) read(im *importer.Import) error { return im.CodeHerder(c.Paths) }

type importCodeHerderCmd struct {
	Source string `required:"" placeholder:"NAME" help:"The subscription's source in the configuration."`
	codeHerderPaths
	storeFlags
}

func (c *importCodeHerderCmd) Run(ctx context.Context) error {
	return c.importInto(ctx, c.Source, codeherder.Name, c.Paths, c.read)
}

type verifyCodeHerderCmd struct {
	codeHerderPaths
}

func (c *verifyCodeHerderCmd) Run(ctx context.Context) error {
	return verifyOffline(ctx, codeherder.Checker{NameAll: true, WholeChain: true}, c.Paths, c.read)
}
