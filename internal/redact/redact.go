// Package redact erases one event, and leaves a hole that verify accepts and anyone can see.
package redact

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cairn/internal/custody"
	"cairn/internal/event"
	"cairn/internal/ledger"
	"cairn/internal/search"
	"cairn/internal/store"
	"cairn/internal/trail"
	"cairn/internal/verify"
	"cairn/internal/writer"
)

// A Request names an event, and who erases it and why.
type Request struct {
	Position   int64
	By, Reason string
}

// A Result says what was done.
type Result struct {
	// Record is the position of the event that tells of it.
	Record int64
	// Deliveries counts the stored bodies that held the event's bytes.
	Deliveries int
	// Archived is the event's month, if the archive has a copy of it, or else nil.
	Archived *custody.Month
}

// Event erases an event's columns and bytes, and each copy of those bytes that came again
// with other events. All that is left is its source, sender and times, and the keys by which
// a redelivery is dropped. w must have the role that owns the tables.
func Event(ctx context.Context, w *trail.Writer, reader *store.Reader, r Request) (result Result, err error) {
	state, err := verify.Custody(ctx, verify.Options{Trail: reader, Key: w.Key})
	if err != nil {
		return result, err
	}
	e, err := erasable(ctx, reader, state, r)
	if err != nil {
		return result, err
	}
	bytes, d, err := reader.Bytes(ctx, e)
	if err != nil {
		return result, err
	}
	result.Archived = state.At(e.Position)
	err = w.Store.Scrub(ctx, func() error {
		// A copy may arrive while the first search for copies runs, but no later.
		for from, first := e.Delivery, true; ; first = false {
			end, err := reader.End(ctx)
			if err != nil {
				return err
			}
			rewrites, err := finder{reader, state, e, bytes}.between(ctx, from, end)
			if err != nil || !first && len(rewrites) == 0 {
				return err
			}
			if err := commit(ctx, w, state, r, e, d.Seal, rewrites); err != nil {
				return err
			}
			if state, err = custody.Load(ctx, reader); err != nil {
				return err
			}
			if from, result.Deliveries = end, result.Deliveries+len(rewrites); first {
				result.Record = state.Last
			}
		}
	})
	return result, err
}

func erasable(ctx context.Context, reader *store.Reader, state *custody.State, r Request) (*event.Event, error) {
	if strings.TrimSpace(r.Reason) == "" {
		return nil, errors.New("the reason is empty; say why with --reason, without repeating the secret")
	}
	if m := state.At(r.Position); m != nil && m.Files == nil {
		return nil, fmt.Errorf("position %d was dropped with %s, so nothing is left to erase", r.Position, m.Month)
	} else if m != nil && m.Away() {
		return nil, fmt.Errorf("position %d is in the archive; run `cairn archive restore %s` first", r.Position, m.Month)
	}
	e, err := reader.Event(ctx, r.Position)
	if errors.Is(err, store.ErrNotFound) {
		return nil, fmt.Errorf("no event is at position %d", r.Position)
	} else if err != nil {
		return nil, err
	}
	if earlier := state.RedactionOf(e.Position); earlier != nil {
		return nil, fmt.Errorf("position %d was redacted already, by %s", e.Position, earlier.By)
	}
	if hold := state.HoldOn(e.Month); hold != nil {
		return nil, fmt.Errorf("%s is under the legal hold %d (%s); lift that first", e.Month, hold.ID, hold.Reason)
	}
	needed := []string{event.FindingType, ledger.BreakType, "retention.", "hold.", custody.Redacted}
	if e.Source == event.Own && slices.ContainsFunc(needed, func(prefix string) bool { return strings.HasPrefix(e.Type, prefix) }) {
		return nil, fmt.Errorf("position %d is of type %s, which `cairn verify` needs, so it cannot be redacted", e.Position, e.Type)
	}
	// Erasing an event that was edited would sign the edit.
	if _, err := search.Prove(ctx, reader, e); err != nil {
		return nil, fmt.Errorf("position %d: %w; run `cairn verify`", e.Position, err)
	}
	return e, nil
}

func commit(ctx context.Context, w *trail.Writer, state *custody.State, r Request, e *event.Event, seal ledger.Seal, rewrites []rewrite) error {
	return w.AmendAfter(ctx, state.Last, func(ctx context.Context, tx *store.Tx, m writer.Moment) error {
		record := custody.Redaction{Position: e.Position, By: event.Bound(r.By), Reason: event.Clean(r.Reason), At: m.Now}
		if earlier := state.RedactionOf(e.Position); earlier != nil {
			record.Leaf = earlier.Leaf
		} else {
			left := &event.Event{
				Position: e.Position, Source: e.Source, Sender: e.Sender, Type: event.Redacted,
				Text:       fmt.Sprintf("redacted by %s, as event %d records", record.By, m.End),
				OccurredAt: e.OccurredAt, ReceivedAt: e.ReceivedAt, Month: e.Month, Delivery: e.Delivery,
				Span: event.Span{Start: e.Span.Start}, DedupeKey: e.DedupeKey, DedupeSum: e.DedupeSum,
			}
			record.Leaf = new(ledger.Hasher).Leaf(left, sha256.Sum256(nil), seal)
			if err := tx.Erase(ctx, e, left); err != nil {
				return err
			}
		}
		for _, rw := range rewrites {
			if err := tx.Rewrite(ctx, rw.Position, rw.packed, rw.index); err != nil {
				return err
			}
			record.Deliveries = append(record.Deliveries, rw.Rewritten)
		}
		return m.Record(event.Event{
			Type: custody.Redacted, Actor: r.By, Target: fmt.Sprint(e.Position),
			Text: fmt.Sprintf("event %d, from %s, was redacted: %s", e.Position, e.SenderKey().Label(), r.Reason),
		}, record)
	})
}
