package cli

import (
	"context"
	"fmt"
	"os"

	"cairn/internal/retention/backup"
	"cairn/internal/sys/terminal"
	"cairn/internal/words"
)

type copyCmd struct {
	To  string `required:"" placeholder:"URL|DIR" help:"A folder, or an empty PostgreSQL database as the role that will own its tables."`
	Key string `placeholder:"VKEY" help:"The verifier key to check the copy with. By default it is derived from the signing key."`
	storeFlags
}

func (c *copyCmd) Run(ctx context.Context) (err error) {
	progress := terminal.NewProgress(os.Stderr)
	o := backup.Options{From: c.location(), Progress: progress.Show}
	if o.To, err = backup.ParseTarget(c.To); err != nil {
		return err
	}
	if o.Key, err = c.verifier(c.Key); err != nil {
		return err
	}
	result, err := backup.Copy(ctx, o)
	progress.Clear()
	if err != nil {
		return err
	}
	archived := len(result.Report.Unchecked) > 0
	result.Report.Unchecked = nil
	if err := result.Report.Print(os.Stdout); err != nil {
		return err
	}
	if !result.Report.OK() {
		fmt.Println("\nThe copy was kept, but does not verify. If `cairn verify` passes on the original with the same key, discard the copy.")
		return errFound
	}
	fmt.Println("\nThe copy is complete. It has no signing key, pin, tokens or configuration; back up all but the pin separately.")
	if archived {
		fmt.Println("Archived months stay in the archive, and were neither copied nor checked.")
	}
	if result.Later > 0 {
		fmt.Printf("It lacks %s since it began. To move a trail, stop every server first, and copy again.\n",
			words.Plural(result.Later, "event that has arrived", "events that have arrived"))
	} else if o.To.Database != "" {
		fmt.Println("To move to it, keep every server stopped until it has this URL as --database, and the same --data as before.")
	}
	return nil
}
