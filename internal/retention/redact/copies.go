package redact

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/query"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/store/frames"
)

// A rewrite is a delivery without the bytes of some targets, and without its nonce.
type rewrite struct {
	store.Delivery
	// hash is that of the rewritten delivery. Its Seal keeps the original hash, because the
	// ledger's leaves were made from that.
	hash ledger.Hash
	// erased holds the positions of the targets that were in it.
	erased []int64
}

// eachBatch visits, in batches, the events in the database that q selects at positions from up to,
// but not including, to.
func (j *job) eachBatch(q *query.Query, from, to int64, visit func([]event.Event) error) error {
	view, err := search.NewView(j.ctx, j.Trail, search.Options{})
	if err != nil {
		return err
	}
	for from < to {
		run, err := search.NextRun(j.ctx, view, q, from, to)
		if err != nil {
			return err
		}
		if err := visit(run.Events); err != nil {
			return err
		}
		from = run.Next
	}
	return nil
}

// rewrites returns a rewrite for each delivery, at positions from up to to, that holds any of the targets.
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
			if from <= position && !j.inAbsentMonth(position) && !slices.Contains(holding[position], t) {
				holding[position] = append(holding[position], t)
			}
		}
	}
	for _, position := range slices.Sorted(maps.Keys(holding)) {
		rw, err := j.rewrite(position, holding[position])
		if err != nil {
			return nil, err
		}
		if len(rw.erased) > 0 {
			rewrites = append(rewrites, rw)
		}
	}
	return rewrites, nil
}

// deliveriesPerRead is how many bodies one query fetches in a search for copies.
const deliveriesPerRead = 500

// copies returns, by the position of a delivery, the targets whose bytes are in it. A sender
// that retries may send an event again beside new ones. The duplicate gets no row, but its
// bytes are stored with the rest of the body.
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
		deliveries = slices.DeleteFunc(deliveries, j.inAbsentMonth)
		for batch := range slices.Chunk(deliveries, deliveriesPerRead) {
			err := j.Trail.EachBytes(j.ctx, placeholderEvents(batch...), func(_ int, _ []byte, d *store.Delivery, _ error) error {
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

// placeholderEvents returns an empty event in each delivery. EachBytes takes events, so this
// is how to ask it for whole bodies.
func placeholderEvents(deliveries ...int64) []event.Event {
	events := make([]event.Event, len(deliveries))
	for i, position := range deliveries {
		events[i].Delivery = position
	}
	return events
}

// hasCopies reports whether the target's bytes may be stored elsewhere with no row. That cannot
// happen to an event with no dedupe key, because every repeat of it gets a row of its own.
func (t *target) hasCopies() bool { return len(t.bytes) > 0 && !t.event.DedupeKey.IsZero() }

// rewrite erases targets from the delivery at position. The result's erased list is empty
// if every match turns out to be part of another event.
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
	staying := slices.DeleteFunc(slices.Clone(rows), func(e storedSpan) bool { return erased[e.position] || e.Length == 0 })
	for _, t := range targets {
		found, err := t.blank(&rw.Delivery, staying)
		if err != nil {
			return rw, err
		}
		if found {
			rw.erased = append(rw.erased, t.Position)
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

// delivery returns the delivery at position with its body. It fails unless that is as it was
// last signed.
func (j *job) delivery(position int64) (whole store.Delivery, err error) {
	damaged := fmt.Errorf("the delivery at position %d is damaged, and rewriting it would hide that; run `cairn verify`", position)
	err = j.Trail.EachBytes(j.ctx, placeholderEvents(position), func(_ int, _ []byte, d *store.Delivery, damage error) error {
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

// blank overwrites t in d's body, and reports whether it was there. It never touches the spans
// in staying, which belong to events that are not being erased.
func (t *target) blank(d *store.Delivery, staying []storedSpan) (found bool, err error) {
	overlapping := func(s event.Span) int {
		return slices.IndexFunc(staying, func(e storedSpan) bool { return e.Start < s.End() && s.Start < e.End() })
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

// A storedSpan is where the event at a position lies in its delivery's body.
type storedSpan struct {
	event.Span
	position int64
}

// errNextDelivery ends a walk at the first event of another delivery.
var errNextDelivery = errors.New("past the delivery")

// rowsOf returns where a delivery's events are. There is at least one.
func (j *job) rowsOf(delivery int64) (rows []storedSpan, err error) {
	err = j.Trail.Walk(j.ctx, delivery, ledger.MaxPosition, func(e *event.Event) error {
		if e.Delivery != delivery {
			return errNextDelivery
		}
		rows = append(rows, storedSpan{e.Span, e.Position})
		return nil
	})
	if err != nil && !errors.Is(err, errNextDelivery) {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("the delivery at position %d has lost its events; run `cairn verify`", delivery)
	}
	return rows, nil
}
