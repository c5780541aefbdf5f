package main

import (
	"context"
	"fmt"

	"cairn/internal/check"
	"cairn/internal/redact"
	"cairn/internal/store"
	"cairn/internal/trail"
)

type redactCmd struct {
	Position []int64 `arg:"" help:"The position of each event to erase."`
	Reason   string  `required:"" placeholder:"TEXT" help:"Why, for the record. Do not repeat the secret."`
	storeFlags
}

func (c *redactCmd) Run(ctx context.Context) error {
	return c.location().WithOwner(ctx, func(w *trail.Writer, reader *store.Reader) error {
		for _, position := range c.Position {
			r, err := redact.Event(ctx, w, reader, redact.Request{Position: position, By: operator(), Reason: c.Reason})
			if err != nil {
				return err
			}
			fmt.Printf("Event %d is erased from %s, and event %d records that.\n", position, check.Plural(r.Deliveries, "delivery", "deliveries"), r.Record)
			if m := r.Archived; m != nil {
				fmt.Printf("The archive has it until %s is archived again, from %.10s.\n", m.Month, m.BackUntil)
			}
		}
		fmt.Println("The sender, sinks and backups keep their copies, so change the secret too.")
		return nil
	})
}
