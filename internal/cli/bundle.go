package cli

import (
	"context"
	"fmt"
	"os"

	"cairn/internal/evidence/bundle"
	"cairn/internal/ledger"
)

type verifyBundleCmd struct {
	File    string   `arg:"" help:"The zip, or the folder that it was unpacked into."`
	Key     string   `required:"" placeholder:"VKEY" help:"The trail's verifier key, from your own records."`
	Witness []string `sep:"none" placeholder:"VKEY" help:"A witness's key, whose cosignature must cover every event. Repeat it to require several."`
}

func (c *verifyBundleCmd) Run(ctx context.Context) (err error) {
	var trust bundle.Trust
	if trust.Key, err = parseKeyFlag(c.Key); err != nil {
		return err
	}
	for _, text := range c.Witness {
		w, err := ledger.ParseWitness(text)
		if err != nil {
			return fmt.Errorf("--witness: %w", err)
		}
		trust.Witnesses = append(trust.Witnesses, w)
	}
	report, err := bundle.Verify(ctx, c.File, trust)
	if err != nil {
		return err
	}
	if err = report.Print(os.Stdout); !report.OK() {
		return errFound
	}
	return err
}
