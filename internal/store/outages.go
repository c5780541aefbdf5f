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
