package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/verify"
)

// A redaction is an event of that type, with what it says.
type redaction struct {
	custody.Redaction
	record search.Record
}

// findRedaction returns the first redaction event that is wanted, and its epoch, or else nil.
// The redactions are read only when some event needs one. The caller proves the one that it uses.
func (m *maker) findRedaction(wanted func(custody.Redaction) bool) (*search.Record, *epoch, error) {
	if m.redactions == nil {
		q, err := query.Parse("source:" + event.Own + " type:" + custody.Redacted)
		if err != nil {
			return nil, nil, err
		}
		err = search.Each(m.ctx, m.Events, search.Request{Query: q}, func(r search.Record) error {
			each := redaction{record: r}
			if json.Unmarshal(r.Bytes, &each.Redaction) == nil {
				m.redactions = append(m.redactions, each)
			}
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
	}
	for _, each := range m.redactions {
		if e := epochOf(m.epochs, each.record.Position); e != nil && wanted(each.Redaction) {
			return &each.record, e, nil
		}
	}
	return nil, nil, nil
}

// erased holds the positions of the events and deliveries that redactions have changed.
type erased struct {
	events     map[int64]*custody.Redaction
	deliveries map[int64]ledger.Hash
}

// refuseIfErased fails on a row from before a redaction that was put back. Such a row still
// matches its leaf, so its proof would hold.
func (m *maker) refuseIfErased(r search.Record) error {
	if m.erased == nil {
		state, err := custody.Load(m.ctx, m.Trail)
		if err != nil {
			return err
		}
		m.erased = &erased{state.ByPosition(), state.DeliveryHashes()}
	}
	if m.erased.events[r.Position] != nil {
		return errNotErased(r.Position)
	}
	return nil
}

func errNotErased(position int64) error {
	return fmt.Errorf("position %d: %w: it has what a redaction erased (if that was made just now, try again)", position, ledger.ErrNotIncluded)
}

// requireRestated looks for a redaction whose own event has left the database, which can happen while
// the erased event is held or restored. It returns nil if the trail still vouches for one.
func (m *maker) requireRestated(position int64, what string, wanted func(custody.Redaction) bool) (err error) {
	if m.custody == nil {
		if m.custody, err = verify.Custody(m.ctx, verify.Options{Trail: m.Trail, Key: m.Key}); err != nil {
			return err
		}
	}
	if m.custody.Last < m.manifest.End && slices.ContainsFunc(m.custody.Redactions, wanted) {
		return nil
	}
	return fmt.Errorf("position %d: %w: %s, and no redaction says why (if one was made just now, try again)", position, ledger.ErrNotIncluded, what)
}

// redactedLine shows an erased event by the proven record of its redaction. It leaves out the row's
// dedupe columns, which would confirm a guess at what was erased. With no record to show,
// there is no line.
func (m *maker) redactedLine(r search.Record) (*line, error) {
	leaf := new(ledger.Hasher).Leaf(r.Event, sha256.Sum256(nil), r.Seal)
	erased := func(each custody.Redaction) bool { return each.Position == r.Position && each.Leaf == leaf }
	record, e, err := m.findRedaction(erased)
	if err != nil {
		return nil, err
	} else if record == nil {
		m.unexplained.Add(r.Position, r.Position)
		return nil, m.requireRestated(r.Position, "it is erased", erased)
	}
	l := &line{Position: r.Position, Columns: map[string]string{
		"source": r.Source, "sender": r.Sender, "type": r.Type, "occurred_at": r.OccurredAt.String(), "received_at": r.ReceivedAt.String(),
	}}
	l.Redaction, err = m.addEvent(e, *record)
	return l, err
}

// wholeDelivery adds the body that r came in. One that a redaction rewrote is left out: no
// signature holds over it, and with its nonce its first hash would confirm a guess.
func (m *maker) wholeDelivery(r search.Record) (whole *delivery, err error) {
	current := custody.Rewritten{Position: r.Delivery}
	err = m.Events.EachBytes(m.ctx, []event.Event{*r.Event}, func(_ int, _ []byte, d *store.Delivery, damage error) error {
		if damage != nil {
			return fmt.Errorf("position %d: %w", r.Position, damage)
		}
		current.Hash = ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, d.Body).Hash
		if current.Hash == r.Seal.Hash {
			whole = &delivery{Nonce: d.Seal.Nonce, Kind: d.Kind, Via: d.Via, Headers: d.Headers, Body: appendLine(&m.deliveries, d.Body)}
		}
		return nil
	})
	if _, rewritten := m.erased.deliveries[r.Delivery]; rewritten && whole != nil {
		return nil, errNotErased(r.Position)
	}
	if err != nil || whole != nil {
		return whole, err
	}
	rewrote := func(each custody.Redaction) bool { return slices.Contains(each.Deliveries, current) }
	record, e, err := m.findRedaction(rewrote)
	if record != nil {
		_, err = e.prover.Prove(record.Event, record.Bytes, record.Seal)
	} else if err == nil {
		err = m.requireRestated(r.Position, "its delivery has changed", rewrote)
	}
	return &delivery{Rewritten: true}, err
}
