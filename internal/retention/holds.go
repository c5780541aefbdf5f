package retention

import (
	"context"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/words"
	"cairn/internal/writer"
)

// PlaceHold records a legal hold, and returns it with its id.
func PlaceHold(ctx context.Context, w *writer.Writer, h custody.Hold) (custody.Hold, error) {
	h.By, h.Reason = event.Bound(h.By), event.Clean(h.Reason)
	placed := h
	err := w.Amend(ctx, func(_ context.Context, _ *store.Tx, m writer.Moment) error {
		placed.ID, placed.PlacedAt = m.End, m.Now
		return recordHold(m, custody.Placed, placed)
	})
	if err != nil {
		return h, err
	}
	return placed, nil
}

// LiftHold ends a hold, or fails with store.ErrNotFound.
func LiftHold(ctx context.Context, w *writer.Writer, state *custody.State, id int64, by, reason string) error {
	i := slices.IndexFunc(state.Holds, func(h custody.Hold) bool { return h.ID == id })
	if i < 0 {
		return store.ErrNotFound
	}
	h := state.Holds[i]
	h.By, h.Reason = event.Bound(by), event.Clean(reason)
	return w.Amend(ctx, func(_ context.Context, _ *store.Tx, m writer.Moment) error {
		return recordHold(m, custody.Lifted, h)
	})
}

// recordHold stores the event that places or lifts a hold.
func recordHold(m writer.Moment, eventType string, h custody.Hold) error {
	change := event.HoldChange{From: h.From, To: h.To, Lifted: eventType == custody.Lifted, Reason: h.Reason}
	return m.Record(event.Event{Type: eventType, Actor: h.By, Target: fmt.Sprint(h.ID), Text: words.HoldChange(change)}, h)
}
