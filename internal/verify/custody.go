package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
)

// Custody is custody.Load, for whoever will build on the result: it fails unless each of
// its events is the one that was signed.
func Custody(ctx context.Context, o Options) (*custody.State, error) {
	report, err := settled(ctx, o, func(v *verifier) error {
		_, epochs, err := v.begin(nil)
		for i := 0; err == nil && i < len(v.custody.Read); i++ {
			err = v.checkRange(epochs, stretch{events: o.Trail, from: v.custody.Read[i], to: v.custody.Read[i] + 1})
		}
		return err
	})
	if err != nil {
		return nil, err
	} else if !report.OK() {
		return nil, fmt.Errorf("the record of retention, holds and redactions does not verify (%s); run `cairn verify`", report.Failures()[0])
	}
	return &report.Custody, nil
}

// erasures holds what the newest redactions signed, by position. Nothing older passes in its
// place, or a row from before a redaction could be put back.
type erasures struct {
	events     map[int64]*custody.Redaction
	deliveries map[int64]ledger.Hash
}

// deliveryHash returns the hash that d must have.
func (e erasures) deliveryHash(d *store.Delivery) ledger.Hash {
	if hash, rewritten := e.deliveries[d.Position]; rewritten {
		return hash
	}
	return d.Seal.Hash
}

// loadCustody reads on trust what may be absent or erased. If one of those events was
// edited or planted, its own leaf fails later.
func (v *verifier) loadCustody(snap store.Snapshot) (err error) {
	if v.custody, err = custody.LoadUnder(v.ctx, v.Trail, snap.Epochs); err != nil {
		return err
	}
	v.report.Custody, v.breaksSeenTo = *v.custody, v.custody.BreaksAcknowledgedTo
	v.erased = erasures{v.custody.ByPosition(), v.custody.DeliveryHashes()}
	v.findings = map[int64]event.Finding{}
	for _, f := range v.custody.Findings {
		v.findings[f.ID] = f
	}
	return nil
}

// checkCustodySigned makes sure that each such event has a leaf to fail.
func (v *verifier) checkCustodySigned(epochs []epoch) {
	for _, position := range v.custody.Read {
		if !slices.ContainsFunc(epochs, func(e epoch) bool { return e.Start <= position && position < e.End() }) {
			v.report.problem("position %d speaks of retention, a hold or a redaction, but is under no checkpoint that the key leads to", position)
		}
	}
}

func (v *verifier) away(position int64) bool {
	m := v.custody.At(position)
	return m != nil && m.Absent()
}

// missing reports those of the positions whose absence no retention event explains.
func (v *verifier) missing(s stretch, first, last int64) {
	for _, m := range v.custody.Removed {
		if !s.whole || !m.Absent() || m.Last < first || m.First > last {
			continue
		}
		if first < m.First {
			v.report.damage(Missing, first, m.First-1)
		}
		first = m.Last + 1
	}
	if first <= last {
		v.report.damage(Missing, first, last)
	}
}

// justPurged reports whether a row lacks its bytes only because both have been removed
// since it was read.
func (v *verifier) justPurged(ctx context.Context, s stretch, position int64) bool {
	if !s.whole || !v.away(position) {
		return false
	}
	_, err := v.Trail.Event(ctx, position)
	return errors.Is(err, store.ErrNotFound)
}
