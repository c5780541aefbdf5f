package client

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Export writes to Out, or to a file that appears only once it is whole.
func (c *Client) Export(ctx context.Context, params url.Values, path string) error {
	if path == "" {
		return c.download(ctx, params, c.Out)
	}
	file, err := renameio.TempFile(filepath.Dir(path), path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := c.download(ctx, params, file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func (c *Client) download(ctx context.Context, params url.Values, to io.Writer) error {
	reply, err := c.open(ctx, "export", params, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	for _, warning := range reply.Header.Values("Cairn-Warning") {
		c.note("warning: %s", warning)
	}
	if _, err := io.Copy(to, reply.Body); err != nil {
		return fmt.Errorf("the export broke off, and is incomplete: %w; see the server's log", err)
	}
	return nil
}
