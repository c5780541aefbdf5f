package client

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"cairn/internal/store/custody"
)

// Holds prints the legal holds in force.
func (c *Client) Holds(ctx context.Context) error {
	var answer struct{ Holds []json.RawMessage }
	if err := c.get(ctx, "retention", nil, &answer); err != nil {
		return err
	}
	if len(answer.Holds) == 0 {
		c.note("No hold is in force.")
	}
	t := &table{out: c.Out, header: []string{"ID", "FROM", "TO", "PLACED", "BY", "REASON"}}
	return show(c, t, answer.Holds, func(h custody.Hold) []string {
		to := "no end"
		if h.To != 0 {
			to = h.To.String()
		}
		return []string{strconv.FormatInt(h.ID, 10), h.From.String(), to, when(h.PlacedAt), h.By, h.Reason}
	})
}

// PlaceHold places a hold, and prints its id.
func (c *Client) PlaceHold(ctx context.Context, hold any) error {
	reply, err := c.open(ctx, "holds", nil, hold)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	var answer struct {
		Hold     custody.Hold
		Warnings []string
	}
	if err := json.NewDecoder(reply.Body).Decode(&answer); err != nil {
		return err
	}
	for _, warning := range answer.Warnings {
		c.note("%s.", warning)
	}
	_, err = fmt.Fprintln(c.Out, answer.Hold.ID)
	return err
}
