package bundle

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/verify"
)

// An erasure is what a redaction left at one position: a row with that leaf, or a delivery with that hash.
type erasure struct {
	isDelivery bool
	position   int64
	hash       ledger.Hash
}

// erasuresOf lists all that a redaction left.
func erasuresOf(r custody.Redaction) []erasure {
	all := []erasure{{position: r.Position, hash: r.Leaf}}
	for _, d := range r.Deliveries {
		all = append(all, erasure{isDelivery: true, position: d.Position, hash: d.Hash})
	}
	return all
}

// findRedaction returns the first redaction event that tells of an erasure, and its epoch, or else nil.
// The redactions are read only when some event needs one. The caller proves the one that it uses.
func (m *maker) findRedaction(wanted erasure) (*search.Record, *epoch, error) {
	if m.redactions == nil {
		if err := m.readRedactions(); err != nil {
			return nil, nil, err
		}
	}
	record := m.redactions[wanted]
	if record == nil {
		return nil, nil, nil
	}
	return record, epochOf(m.epochs, record.Position), nil
}

func (m *maker) readRedactions() error {
	q, err := query.Parse("source:" + event.Own + " type:" + custody.Redacted)
	if err != nil {
		return err
	}
	m.redactions = map[erasure]*search.Record{}
	return search.Each(m.ctx, m.Events, search.Request{Query: q}, func(record search.Record) error {
		var said custody.Redaction
		isUsable := json.Unmarshal(record.Bytes, &said) == nil && epochOf(m.epochs, record.Position) != nil
		if isUsable {
			for _, each := range erasuresOf(said) {
				m.redactions[each] = cmp.Or(m.redactions[each], &record)
			}
		}
		return nil
	})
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
func (m *maker) requireRestated(position int64, what string, wanted erasure) error {
	if m.restated == nil {
		if err := m.readRestated(); err != nil {
			return err
		}
	}
	if m.restated[wanted] {
		return nil
	}
	return fmt.Errorf("position %d: %w: %s, and no redaction says why (if one was made just now, try again)", position, ledger.ErrNotIncluded, what)
}

func (m *maker) readRestated() error {
	state, err := verify.Custody(m.ctx, verify.Options{Trail: m.Trail, Key: m.Key})
	if err != nil {
		return err
	}
	m.restated = map[erasure]bool{}
	if state.Last >= m.manifest.End {
		return nil // It has changed since the bundle began.
	}
	for _, r := range state.Redactions {
		for _, each := range erasuresOf(r) {
			m.restated[each] = true
		}
	}
	return nil
}

// redactedLine shows an erased event by the proven record of its redaction. It leaves out the row's
// dedupe columns, which would confirm a guess at what was erased. With no record to show,
// there is no line.
func (m *maker) redactedLine(r search.Record) (*line, error) {
	leaf := new(ledger.Hasher).Leaf(r.Event, sha256.Sum256(nil), r.Seal)
	erased := erasure{position: r.Position, hash: leaf}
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
	current := erasure{isDelivery: true, position: r.Delivery}
	err = m.Events.EachBytes(m.ctx, []event.Event{*r.Event}, func(_ int, _ []byte, d *store.Delivery, damage error) error {
		if damage != nil {
			return fmt.Errorf("position %d: %w", r.Position, damage)
		}
		current.hash = ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, d.Body).Hash
		if current.hash == r.Seal.Hash {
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
	record, e, err := m.findRedaction(current)
	if record != nil {
		_, err = e.prover.Prove(record.Event, record.Bytes, record.Seal)
	} else if err == nil {
		err = m.requireRestated(r.Position, "its delivery has changed", current)
	}
	return &delivery{Rewritten: true}, err
}
