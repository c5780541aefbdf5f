package client

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"cairn/internal/evidence/witness"
)

// Witnesses lists the configured witnesses.
func (c *Client) Witnesses(ctx context.Context) error {
	var answer struct{ Witnesses []json.RawMessage }
	if err := c.get(ctx, "witnesses", nil, &answer); err != nil {
		return err
	}
	if len(answer.Witnesses) == 0 {
		c.note("No witness is configured.")
	}
	t := &table{out: c.Out, header: []string{"WITNESS", "STATUS", "ORIGIN", "LAG", "COSIGNED", "WHY NOT"}}
	return show(c, t, answer.Witnesses, func(s witness.Status) []string {
		return []string{s.Witness, s.Status, s.Origin, strconv.FormatInt(s.Lag, 10), when(s.CosignedAt), *cmp.Or(s.LastError, new(""))}
	})
}
