package redact

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"cairn/internal/custody"
	"cairn/internal/event"
	"cairn/internal/frames"
	"cairn/internal/ledger"
	"cairn/internal/query"
	"cairn/internal/store"
)

// A rewrite is a delivery's body without an event's bytes.
type rewrite struct {
	custody.Rewritten
	packed []byte
	index  frames.Index
}

// A finder looks for an event's bytes in stored bodies. A sender that retries may send them
// again beside new events; they are then no event, but are stored with the rest of the body.
type finder struct {
	trail *store.Reader
	state *custody.State
	event *event.Event
	bytes []byte
}

// between returns a rewrite for each of the sender's deliveries at those positions that needs one.
func (f finder) between(ctx context.Context, from, to int64) (rewrites []rewrite, err error) {
	if f.event.DedupeKey.IsZero() {
		to = min(to, f.event.Position+1) // it has no duplicates
	}
	sender := store.Filter{Where: query.And{
		query.Column{Name: "source", Pattern: query.Pattern{f.event.Source}}, query.Column{Name: "sender", Pattern: query.Pattern{f.event.Sender}},
	}}
	for seen := int64(-1); ; {
		events, next, err := f.trail.Run(ctx, sender, from, to)
		if err != nil || len(events) == 0 {
			return rewrites, err
		}
		from = next
		events = slices.DeleteFunc(events, func(e event.Event) bool {
			again := e.Delivery == seen
			seen = e.Delivery
			return again
		})
		err = f.trail.EachBytes(ctx, events, func(i int, _ []byte, d *store.Delivery, damage error) error {
			if damage != nil && events[i].Delivery != f.event.Delivery || damage == nil && !bytes.Contains(d.Body, f.bytes) {
				return nil
			}
			rw, err := f.blank(ctx, events[i].Delivery, d)
			if rw != nil {
				rewrites = append(rewrites, *rw)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
}

// blank returns nil if all that looks like a copy belongs to another event.
func (f finder) blank(ctx context.Context, position int64, d *store.Delivery) (*rewrite, error) {
	hash := func() custody.Rewritten {
		return custody.Rewritten{Position: position, Hash: ledger.SealDelivery(d.Seal.Nonce, d.Kind, d.Via, d.Headers, d.Body).Hash}
	}
	before := hash()
	if before.Hash != d.Seal.Hash && !slices.ContainsFunc(f.state.Redactions, func(r custody.Redaction) bool { return slices.Contains(r.Deliveries, before) }) {
		return nil, fmt.Errorf("the delivery at position %d is damaged, and rewriting it would hide that; run `cairn verify`", position)
	}
	others, err := f.neighbours(ctx, position)
	if err != nil {
		return nil, err
	}
	overlapping := func(s event.Span) int {
		return slices.IndexFunc(others, func(e placed) bool { return e.Start < s.End() && s.Start < e.End() })
	}
	if position == f.event.Delivery {
		if i := overlapping(f.event.Span); i >= 0 {
			return nil, fmt.Errorf("position %d shares its bytes with position %d, so it cannot be erased alone", f.event.Position, others[i].position)
		}
		f.event.Span.Blank(d.Body)
	}
	for at := 0; len(f.bytes) > 0 && !f.event.DedupeKey.IsZero(); at += len(f.bytes) {
		i := bytes.Index(d.Body[at:], f.bytes)
		if i < 0 {
			break
		}
		at += i
		if span := (event.Span{Start: at, Length: len(f.bytes)}); overlapping(span) < 0 {
			span.Blank(d.Body)
		}
	}
	rw := &rewrite{Rewritten: hash()}
	if rw.Rewritten == before {
		return nil, nil
	}
	rw.packed, rw.index = frames.Pack(d.Body)
	return rw, nil
}

type placed struct {
	event.Span
	position int64
}

var errPast = errors.New("past the delivery")

// neighbours returns where a delivery's other events are.
func (f finder) neighbours(ctx context.Context, delivery int64) (others []placed, err error) {
	err = f.trail.Walk(ctx, delivery, ledger.MaxPosition, func(e *event.Event) error {
		if e.Delivery != delivery {
			return errPast
		} else if e.Position != f.event.Position && e.Span.Length > 0 {
			others = append(others, placed{e.Span, e.Position})
		}
		return nil
	})
	if errors.Is(err, errPast) {
		err = nil
	}
	return others, err
}
