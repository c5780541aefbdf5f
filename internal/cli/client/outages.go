package client

import (
	"context"
	"encoding/json"
	"strconv"

	"cairn/internal/words"
	"cairn/internal/writer/watch"
)

// Outages prints Cairn's own outages, newest first.
func (c *Client) Outages(ctx context.Context) error {
	var answer struct{ Outages []json.RawMessage }
	if err := c.get(ctx, "outages", nil, &answer); err != nil {
		return err
	}
	if len(answer.Outages) == 0 {
		c.note("No outage is recorded.")
	}
	t := &table{out: c.Out, header: []string{"ID", "START", "END", "LENGTH", "SIGN", "BY", "CAUSE", "REMEDY"}}
	return show(c, t, answer.Outages, func(o watch.Outage) []string {
		return []string{strconv.FormatInt(o.ID, 10), when(o.Start), when(o.End), words.Duration(o.End.Sub(o.Start)), string(o.Sign), o.ExplainedBy, o.Cause, o.Remedy}
	})
}
