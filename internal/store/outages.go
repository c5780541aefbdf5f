package store

import (
	"context"

	"cairn/internal/event"
)

// OutageEvents returns the events about Cairn's own outages, in order.
func (s session) OutageEvents(ctx context.Context) ([]event.Event, error) {
	// The condition is word for word that of the index audit_event_outage.
	return list(ctx, s, eventFields, selectEvents+" where source = 'cairn' and type in ('outage', 'outage.explained') order by position + 0")
}

// AnyDelivered reports whether a sender has ever delivered, as against being imported.
func (tx *Tx) AnyDelivered(ctx context.Context) (some bool, err error) {
	err = tx.one(ctx, "select exists (select 1 from sender where last_seen_at is not null)", nil, &some)
	return some, err
}
