package retention

import (
	"context"
	"fmt"
	"slices"

	"cairn/internal/event"
	"cairn/internal/store"
	"cairn/internal/store/custody"
	"cairn/internal/writer"
)

// Place records a legal hold, and returns it with its id.
func PlaceHold(ctx context.Context, w *writer.Writer, h custody.Hold) (custody.Hold, error) {
	h.By, h.Reason = event.Bound(h.By), event.Clean(h.Reason)
	placed := h
	err := w.Amend(ctx, func(_ context.Context, _ *store.Tx, m writer.Moment) error {
		placed.ID, placed.PlacedAt = m.End, m.Now
		return recordHold(m, custody.Placed, "placed", placed)
	})
	if err != nil {
		return h, err
	}
	return placed, nil
}

// Lift ends a hold, or fails with store.ErrNotFound.
func LiftHold(ctx context.Context, w *writer.Writer, state *custody.State, id int64, by, reason string) error {
	i := slices.IndexFunc(state.Holds, func(h custody.Hold) bool { return h.ID == id })
	if i < 0 {
		return store.ErrNotFound
	}
	h := state.Holds[i]
	h.By, h.Reason = event.Bound(by), event.Clean(reason)
	return w.Amend(ctx, func(_ context.Context, _ *store.Tx, m writer.Moment) error {
		return recordHold(m, custody.Lifted, "lifted", h)
	})
}

func recordHold(m writer.Moment, kind, change string, h custody.Hold) error {
	months := "from " + h.From.String() + " on"
	if h.To != 0 {
		months = fmt.Sprint("on ", h.From, " to ", h.To)
	}
	return m.Record(event.Event{
		Type: kind, Actor: h.By, Target: fmt.Sprint(h.ID), Text: fmt.Sprintf("the legal hold %s was %s: %s", months, change, h.Reason),
	}, h)
}
