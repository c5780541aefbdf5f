package cli

import (
	"context"
	"fmt"
)

type ledgerCmd struct {
	Key        ledgerKeyCmd  `cmd:"" help:"Print the verifier key, which is public."`
	ReplaceKey replaceKeyCmd `cmd:"" help:"Replace a lost or stolen signing key. This starts a new epoch."`
	Resume     resumeCmd     `cmd:"" help:"Go on in an empty database after losing the old one. This starts a new epoch."`
	storeFlags
}

type ledgerKeyCmd struct{}

func (ledgerKeyCmd) Run(parent *ledgerCmd) error {
	key, err := parent.location().Verifier()
	if err != nil {
		return fmt.Errorf("%w; check --data and --key-file", err)
	}
	_, err = fmt.Println(key)
	return err
}

type replaceKeyCmd struct {
	OldKey string `placeholder:"VKEY" help:"The old verifier key, from your own records. By default the database names it."`
}

func (c *replaceKeyCmd) Run(ctx context.Context, parent *ledgerCmd) error {
	l := parent.location()
	old, replacement, err := l.ReplaceKey(ctx, c.OldKey)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Old verifier key: %s\nNew verifier key: %s\n\n"+
		"Copy %s to every instance and restart them, give your auditors the new verifier key, "+
		"and acknowledge the ledger_break finding.\n", old, replacement, l.KeyPath())
	return err
}

type resumeCmd struct{}

func (resumeCmd) Run(ctx context.Context, parent *ledgerCmd) error {
	if err := parent.location().Resume(ctx); err != nil {
		return err
	}
	_, err := fmt.Println("The loss is on record as a ledger_break finding. `cairn serve` can start now.")
	return err
}
