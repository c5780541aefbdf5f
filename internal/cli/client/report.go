package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"

	"cairn/internal/evidence/report"
	"cairn/internal/sys/terminal"
)

// Report prints the completeness report, as text unless it is wanted as JSON or as a page.
func (c *Client) Report(ctx context.Context, params url.Values, page bool) error {
	var file json.RawMessage
	if err := c.get(ctx, "report", params, &file); err != nil {
		return err
	}
	signed, err := report.Parse(file)
	switch {
	case err != nil:
		return fmt.Errorf("reading the server's answer: %w", err)
	case c.JSON:
		_, err = fmt.Fprintf(c.Out, "%s\n", terminal.SafeJSON(file))
		return err
	case page:
		return signed.WritePage(c.Out)
	}
	return signed.WriteText(c.Out)
}
