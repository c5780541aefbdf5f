package trail

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/datadir"
	"cairn/internal/writer"
)

// ReplaceKey makes a new signing key and starts an epoch that names the old one.
// oldKey is the old verifier key; if it is empty, the key that the database names is
// used, provided that it signed the pin. It can be run again after a failure.
func (l Location) ReplaceKey(ctx context.Context, oldKey string) (old, replacement ledger.Verifier, err error) {
	w, err := l.openWriter(ctx, func(o *writer.Options, head store.Head) (err error) {
		if head.Empty() {
			return errors.New("the database holds no trail, so there is no key to replace; check --data and --database")
		}
		old, err = ledger.ParseVerifier(cmp.Or(oldKey, head.KeyHint))
		if err != nil {
			return fmt.Errorf("the old key: %w", err)
		}
		pin, err := o.Pin.Read()
		if err != nil {
			return err
		}
		// A backup from before an earlier replacement is signed by an older key than the
		// pin is. Such a key is accepted only if the operator gave it.
		_, headErr := old.Open(head.Note)
		operatorVouches := oldKey != "" && headErr == nil
		_, err = old.Open(cmp.Or(pin.Note, head.Note))
		if err != nil && !operatorVouches {
			return fmt.Errorf("the trail's newest checkpoint is %w; give the verifier key that signed it with --old-key", err)
		}
		o.Key, err = datadir.CreateKey(l.KeyPath(), old.Trail())
		if err != nil {
			return err
		}
		if key := o.Key.Verifier; key.String() == old.String() || key.Trail() != old.Trail() {
			return fmt.Errorf("%s holds a key that is in use; move it away first", l.KeyPath())
		}
		o.OldKey = &old
		return nil
	})
	if err != nil {
		return old, replacement, err
	}
	return old, w.Key, w.Close()
}

// Resume continues a trail whose database was lost. It starts an epoch in an empty database,
// at the position after the pin, and records the loss.
func (l Location) Resume(ctx context.Context) error {
	w, err := l.openWriter(ctx, func(o *writer.Options, head store.Head) error {
		pin, err := o.Pin.Read()
		if err != nil {
			return err
		}
		if !head.Empty() || pin.End() == 0 {
			return errors.New("there is nothing to resume: that needs a pin and an empty database; `cairn serve` can start as it is")
		}
		o.Key, err = l.key(head)
		if err != nil {
			return err
		}
		if name := o.Key.Verifier.Trail(); name != pin.Trail() {
			return fmt.Errorf("the pin is of the trail %s, but the key is of %s; check --key-file and --pin-file", pin.Trail(), name)
		}
		o.Resume = true
		return nil
	})
	if err != nil {
		return err
	}
	return w.Close()
}
