package writer

import (
	"errors"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/words"
)

// openIndex makes the side tables usable. If their index is absent or damaged it starts a
// new one, so that ingest goes on. It returns how many rows it adopted as they were, which
// it does only once in a trail's life, on the upgrade from format 1.
func (r *round) openIndex(head store.Head, broken *ledger.Break, may consent) (adopted int, err error) {
	if head.Empty() {
		return 0, r.tx.StartIndex(r.ctx, false)
	}
	// The index must be the one that was signed with the checkpoint on which this round builds.
	key, builtOn := r.w.key.Verifier, r.tip.checkpoint
	if broken != nil {
		// If there is no good checkpoint this gives the zero one, which no index names.
		builtOn, _ = ledger.ParseCheckpoint(broken.LastGood)
		if broken.Reason == ledger.KeyReplaced {
			key = *may.oldKey
		}
	}
	if err := r.tx.OpenIndex(r.ctx, head, key, builtOn); !errors.Is(err, store.ErrNoIndex) {
		return 0, err
	}

	upgrading, err := r.isUpgrade(head, may)
	if err != nil {
		return 0, err
	}
	if err := r.tx.StartIndex(r.ctx, true); err != nil || !upgrading {
		return 0, err
	}
	return r.tx.Repair(r.ctx, r.eachFindingChange)
}

// isUpgrade reports whether a trail with no index has never had one. Whoever can write to
// the database could remove the index to have their own rows adopted, so the database's
// word is not enough: the pin must agree. A trail with no events has no pin yet.
func (r *round) isUpgrade(head store.Head, may consent) (bool, error) {
	if !may.adopt || r.w.pinned.End() == 0 && head.End > 0 {
		return false, nil
	}
	indexed, err := r.tx.EverIndexed(r.ctx)
	return !indexed, err
}

// An adoption is the bytes of the event that records one.
type adoption struct {
	Rows int `json:"rows"`
	// By is who acknowledged the loss of the index. It is empty for an upgrade.
	By string `json:"by,omitempty"`
}

func (r *round) recordAdoption(a adoption) error {
	text := fmt.Sprintf("%s of senders, findings, cursors and other state were adopted as they stood", words.Plural(a.Rows, "row", "rows"))
	return r.record(event.Event{Type: store.AdoptedType, Actor: a.By, Text: text}, a)
}

// loadClock reads the uptime clock, and records which key signs. If the clock's row is
// lost, the clock goes on from the latest reading that another row holds.
func (r *round) loadClock() error {
	row, err := r.tx.TrailRow(r.ctx)
	r.clock = row.Clock
	if err != nil || row.KeyHint == r.w.key.Verifier.String() {
		return err
	}
	if row == (store.TrailRow{}) {
		senders, sendersErr := r.tx.Senders(r.ctx)
		months, monthsErr := r.tx.Months(r.ctx)
		if err := errors.Join(sendersErr, monthsErr); err != nil {
			return err
		}
		for _, s := range senders {
			r.clock.Uptime = max(r.clock.Uptime, s.SeenUptime)
		}
		for _, m := range months {
			r.clock.Uptime = max(r.clock.Uptime, m.Uptime)
		}
	}
	return r.putClock()
}

func (r *round) putClock() error {
	return r.tx.PutTrailRow(r.ctx, store.TrailRow{KeyHint: r.w.key.Verifier.String(), Clock: r.clock})
}

// keepBehindClock lowers the readings of the uptime clock that adopted rows hold. The clock
// started again when the index was lost, and a sender seen in its future could never fall silent.
func (r *round) keepBehindClock() error {
	senders, sendersErr := r.tx.Senders(r.ctx)
	months, monthsErr := r.tx.Months(r.ctx)
	if err := errors.Join(sendersErr, monthsErr); err != nil {
		return err
	}
	for _, s := range senders {
		if s.SeenUptime > r.clock.Uptime && r.senders[s.SenderKey] == nil {
			s.SeenUptime = r.clock.Uptime
			r.senders[s.SenderKey] = &s
		}
	}
	for _, m := range months {
		if m.Uptime > r.clock.Uptime {
			m.Uptime = r.clock.Uptime
			if err := r.tx.PutMonth(r.ctx, m); err != nil {
				return err
			}
		}
	}
	return nil
}
