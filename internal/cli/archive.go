package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cairn/internal/event"
	"cairn/internal/retention"
	"cairn/internal/search/trino"
)

type archiveCmd struct {
	Restore restoreCmd      `cmd:"" help:"Bring an archived month back into the database."`
	Table   archiveTableCmd `cmd:"" help:"Print the SQL that makes Trino's table of the archive."`
}

type restoreCmd struct {
	Month string `arg:"" help:"The month of arrival, such as 2026-01."`
	Days  uint16 `default:"30" help:"How long it stays before it is archived again (default: ${default})."`
	storeFlags
}

func (c *restoreCmd) Run(ctx context.Context) error {
	month, err := event.ParseMonth(c.Month)
	if err != nil {
		return err
	}
	return c.keep(ctx, func(k retention.Keeper) error {
		m, err := k.Restore(ctx, month, time.Duration(c.Days)*24*time.Hour)
		if err == nil {
			fmt.Printf("%s is in the database, verified, until %.10s.\n", m.Month, m.RestoredUntil)
		}
		return err
	})
}

type archiveTableCmd struct {
	trinoTableFlag
	storeFlags
}

func (c *archiveTableCmd) Run() error {
	table, err := trino.ParseTable(c.TrinoTable)
	if err != nil {
		return err
	}
	policy, err := c.policy()
	if err != nil {
		return err
	}
	files := policy.Files()
	if files == nil {
		return errors.New("no archive is configured; give the file with [archive] as --config")
	}
	key, err := c.location().Verifier()
	if err == nil {
		_, err = fmt.Print(table.SQL(files.Location(key.Trail())))
	}
	return err
}
