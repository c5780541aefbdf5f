package redact

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/store/frames"
)

// A rewrite is a delivery without the bytes of some targets, and without its nonce.
type rewrite struct {
	store.Delivery
	// hash is that of the delivery as it is now. Its Seal keeps the first, which the leaves hold.
	hash ledger.Hash
	// of holds the positions of the targets that were in it.
	of []int64
}

// eachRun visits the rows that f selects at those positions, some at a time, but none whose month is away.
func (j *job) eachRun(f store.Filter, from, to int64, visit func([]event.Event) error) error {
	for from < to {
		events, next, err := j.Trail.Run(j.ctx, f, from, to)
		if err != nil {
			return err
		}
		events = slices.DeleteFunc(events, func(e event.Event) bool { return j.away(e.Position) })
		if err := visit(events); err != nil {
			return err
		}
		from = next
	}
	return nil
}

// rewrites returns one for each delivery at those positions that holds any of the targets.
func (j *job) rewrites(targets []*target, from, to int64) (rewrites []rewrite, err error) {
	holding, err := j.copies(targets, from, to)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		known := []int64{t.event.Delivery}
		if t.result.Earlier != nil {
			for _, d := range t.result.Earlier.Deliveries {
				known = append(known, d.Position)
			}
		}
		for _, position := range known {
			if from <= position && !j.away(position) && !slices.Contains(holding[position], t) {
				holding[position] = append(holding[position], t)
			}
		}
	}
	for _, position := range slices.Sorted(maps.Keys(holding)) {
		rw, err := j.rewrite(position, holding[position])
		if err != nil {
			return nil, err
		}
		if len(rw.of) > 0 {
			rewrites = append(rewrites, rw)
		}
	}
	return rewrites, nil
}

// copies returns the targets whose bytes are in each of their senders' deliveries. A sender that
// retries may send them again beside new events; they are then no event, but are stored with
// the rest of the body.
func (j *job) copies(targets []*target, from, to int64) (map[int64][]*target, error) {
	bySender := map[event.SenderKey][]*target{}
	for _, t := range targets {
		if t.hasCopies() {
			bySender[t.event.SenderKey()] = append(bySender[t.event.SenderKey()], t)
		}
	}
	holding := map[int64][]*target{}
	for sender, sought := range bySender {
		deliveries, err := j.Trail.DeliveriesFrom(j.ctx, sender, from, to)
		if err != nil {
			return nil, err
		}
		for some := range slices.Chunk(slices.DeleteFunc(deliveries, j.away), 500) {
			err := j.Trail.EachBytes(j.ctx, standIns(some...), func(_ int, _ []byte, d *store.Delivery, _ error) error {
				for _, t := range sought {
					if bytes.Contains(d.Body, t.bytes) {
						holding[d.Position] = append(holding[d.Position], t)
					}
				}
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return holding, nil
}

// standIns returns an empty event in each delivery, by which to read its body.
func standIns(deliveries ...int64) []event.Event {
	events := make([]event.Event, len(deliveries))
	for i, position := range deliveries {
		events[i].Delivery = position
	}
	return events
}

// hasCopies is false for an event with no identity, each copy of which is an event of its own.
func (t *target) hasCopies() bool { return len(t.bytes) > 0 && !t.event.DedupeKey.IsZero() }

// rewrite erases targets from the delivery at position. It is of none of them if all that looks
// like a copy belongs to another event.
func (j *job) rewrite(position int64, targets []*target) (rw rewrite, err error) {
	rw.Delivery, err = j.delivery(position)
	if err != nil {
		return rw, err
	}
	rows, err := j.rowsOf(position)
	if err != nil {
		return rw, err
	}
	erased := map[int64]bool{}
	for _, t := range targets {
		erased[t.Position] = true
	}
	staying := slices.DeleteFunc(slices.Clone(rows), func(e placed) bool { return erased[e.position] || e.Length == 0 })
	for _, t := range targets {
		found, err := t.blank(&rw.Delivery, staying)
		if err != nil {
			return rw, err
		}
		if found {
			rw.of = append(rw.of, t.Position)
		}
	}
	end := rows[len(rows)-1].position + 1
	rw.Seal = rw.Seal.WithoutNonce(position, end, func(position int64) bool { return erased[position] })
	rw.Headers = custody.KeptHeaders(rw.Headers).Encode()
	rw.hash = hashOf(&rw.Delivery)
	rw.Packed, rw.Frames = frames.Pack(rw.Body)
	rw.Body = nil
	return rw, nil
}

func hashOf(d *store.Delivery) ledger.Hash {
	return ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, d.Body).Hash
}

// delivery returns the one at position with its body, if that is as it was last signed.
func (j *job) delivery(position int64) (whole store.Delivery, err error) {
	damaged := fmt.Errorf("the delivery at position %d is damaged, and rewriting it would hide that; run `cairn verify`", position)
	err = j.Trail.EachBytes(j.ctx, standIns(position), func(_ int, _ []byte, d *store.Delivery, damage error) error {
		signed, rewritten := j.rewritten[position]
		if !rewritten {
			signed = d.Seal.Hash
		}
		if damage != nil || hashOf(d) != signed {
			return damaged
		}
		whole = *d
		whole.Body = bytes.Clone(d.Body)
		return nil
	})
	return whole, err
}

// blank overwrites t in d's body, and reports whether it was there.
func (t *target) blank(d *store.Delivery, staying []placed) (found bool, err error) {
	overlapping := func(s event.Span) int {
		return slices.IndexFunc(staying, func(e placed) bool { return e.Start < s.End() && s.Start < e.End() })
	}
	if len(t.bytes) == 0 {
		return true, nil // An earlier redaction has overwritten it.
	}
	if d.Position == t.event.Delivery {
		if i := overlapping(t.event.Span); i >= 0 {
			return false, fmt.Errorf("position %d shares its bytes with position %d; redact both at once", t.Position, staying[i].position)
		}
		t.event.Span.Blank(d.Body)
		found = true
	}
	for at := 0; t.hasCopies(); at += len(t.bytes) {
		i := bytes.Index(d.Body[at:], t.bytes)
		if i < 0 {
			break
		}
		at += i
		span := event.Span{Start: at, Length: len(t.bytes)}
		if overlapping(span) < 0 {
			span.Blank(d.Body)
			found = true
		}
	}
	return found, nil
}

type placed struct {
	event.Span
	position int64
}

var errPast = errors.New("past the delivery")

// rowsOf returns where a delivery's events are. There is at least one.
func (j *job) rowsOf(delivery int64) (rows []placed, err error) {
	err = j.Trail.Walk(j.ctx, delivery, ledger.MaxPosition, func(e *event.Event) error {
		if e.Delivery != delivery {
			return errPast
		}
		rows = append(rows, placed{e.Span, e.Position})
		return nil
	})
	if err != nil && !errors.Is(err, errPast) {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("the delivery at position %d has lost its events; run `cairn verify`", delivery)
	}
	return rows, nil
}
